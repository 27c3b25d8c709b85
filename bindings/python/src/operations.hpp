#pragma once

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

}  // namespace devmat::python
