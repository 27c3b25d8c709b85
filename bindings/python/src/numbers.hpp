// Python's numbers, and nested lists of them, to and from tensors.
#pragma once

#include "tensor.hpp"

namespace devmat::python {

inline bool is_list(nb::handle value) {
  return PyList_Check(value.ptr()) || PyTuple_Check(value.ptr()) || PyRange_Check(value.ptr());
}

// A bool, int or float for a number of any library; null for anything else.
nb::object as_number(nb::handle value);

double to_double(nb::handle number);

// The number as the C ABI takes a scalar for that dtype, unless a double would lose some of it.
std::optional<double> as_double(nb::handle number, devmat_dtype dtype);

// A tensor of 0 dimensions. A value that an integer dtype cannot hold exactly is refused.
Tensor scalar_tensor(nb::handle number, devmat_dtype dtype, devmat_device device);

// Whether an integer dtype or bool holds the number exactly.
bool fits(nb::handle number, devmat_dtype dtype);

// Refuses a number or list whose mix with an integer or bool tensor NumPy would give another kind of dtype, as in
// `mask * 1` or `bytes * 2.0`, or that does not fit. `call` starts the message.
void require_holds(const char* call, nb::handle value, devmat_dtype dtype);

// `value` as an operand beside `like`. Numbers and lists take its dtype and device, and arrays keep their own. Null if
// `value` is none of these.
Tensor try_operand(nb::handle value, const Tensor& like);
Tensor operand(nb::handle value, const Tensor& like);

// The first of two operands that is a tensor.
Tensor leading(nb::handle a, nb::handle b);

nb::object item(const Tensor& tensor);

}  // namespace devmat::python
