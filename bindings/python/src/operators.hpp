#pragma once

#include <vector>

#include "tensor.hpp"

namespace devmat::python {

template <class Function>
PyType_Slot type_slot(int id, Function* function) {
  return {id, reinterpret_cast<void*>(function)};
}

void add_operator_slots(std::vector<PyType_Slot>& slots);

// At least one of `a` and `b` is a tensor. The result is null if the other cannot be an operand.
Tensor try_binary(devmat_binary_op op, nb::handle a, nb::handle b, const Out& out = {});
Tensor try_matmul(nb::handle a, nb::handle b, const Out& out = {});

Tensor unary(devmat_unary_op op, const Tensor& x, const Out& out = {});

}  // namespace devmat::python
