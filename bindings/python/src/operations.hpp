#pragma once

#include <nanobind/stl/optional.h>

#include "module.hpp"

namespace devmat::python {

// A member of a family of codes.
struct Operation {
  const char* name;
  int32_t code;
  const char* doc;
};

// Binds devmat.f(x, ...) and x.f(...).
struct FunctionAndMethod {
  nb::module_& module;
  TensorClass& tensor;

  template <class Function, class... Extra>
  void operator()(const char* name, Function function, const Extra&... extra) const {
    module.def(name, function, "x"_a, extra...);
    tensor.def(name, function, extra...);
  }
};

// PyTorch's name for an axis.
using Dim = std::optional<int32_t>;

inline int32_t axis_or_dim(int32_t axis, const Dim& dim, int32_t default_axis) {
  if (dim && axis != default_axis) fail(PyExc_TypeError, "axis and dim are one argument; give only one of them");
  return dim.value_or(axis);
}

}  // namespace devmat::python
