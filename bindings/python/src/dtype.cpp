#include "dtype.hpp"

#include <string_view>
#include <vector>

#include "module.hpp"

namespace devmat::python {
namespace {

std::vector<PyObject*> dtype_objects;  // by value, from 1

bool exists(devmat_dtype dtype) { return devmat_dtype_size(dtype) != 0; }

// 0 if it names none of ours.
devmat_dtype recognise(nb::handle dtype) {
  if (nb::isinstance<DType>(dtype)) return nb::cast<const DType&>(dtype).value;
  if (dtype.is(nb::handle(&PyFloat_Type))) return DEVMAT_FLOAT64;
  if (dtype.is(nb::handle(&PyLong_Type))) return DEVMAT_INT64;
  const nb::str text(dtype.is_type() ? nb::object(dtype.attr("__name__")) : nb::borrow(dtype));
  std::string_view name = c_string(text);
  if (name.starts_with("torch.")) name.remove_prefix(name.find('.') + 1);
  if (name == "bool_") return DEVMAT_BOOL;
  for (devmat_dtype value = 1; exists(value); ++value) {
    if (name == devmat_dtype_name(value)) return value;
  }
  return 0;
}

}  // namespace

nb::typed<nb::object, DType> dtype_object(devmat_dtype dtype) { return nb::borrow(dtype_objects.at(dtype - 1)); }

devmat_dtype dtype_of(nb::handle dtype) {
  const devmat_dtype value = recognise(dtype);
  if (value == 0) fail(DEVMAT_ERROR_DTYPE, "%R is not a dtype that devmat has; use one such as float32", dtype.ptr());
  return value;
}

char kind_of(devmat_dtype dtype) { return dtype == DEVMAT_BFLOAT16 ? 'f' : devmat_dtype_name(dtype)[0]; }

devmat_dtype find_dtype(char kind, size_t size) {
  for (devmat_dtype value = 1; exists(value); ++value) {
    if (devmat_dtype_name(value)[0] == kind && devmat_dtype_size(value) == size) return value;
  }
  return 0;
}

void bind_dtypes(nb::module_& m) {
  const auto name = [](const DType& self) { return devmat_dtype_name(self.value); };
  nb::class_<DType>(m, "DType", "An element type, such as devmat.float32. It equals its name, and NumPy's dtype.")
      .def_prop_ro("name", name, "The name that NumPy uses.")
      .def_prop_ro(
          "itemsize", [](const DType& self) { return devmat_dtype_size(self.value); }, "Bytes per element.")
      .def_prop_ro(
          "kind", [](const DType& self) { return kind_of(self.value); },
          "'f' for floats, 'i' and 'u' for signed and unsigned integers, 'b' for bool.")
      .def_prop_ro("__numpy_dtype__",
                   [=](const DType& self) -> Any { return python_function("numpy", "dtype")(name(self)); })
      .def(
          "__eq__", [](const DType& self, nb::handle other) { return self.value == recognise(other); },
          nb::arg().none())
      .def("__hash__", [=](const DType& self) { return nb::hash(nb::str(name(self))); })
      .def("__str__", name)
      .def("__repr__", [=](const DType& self) { return nb::str("devmat.{}").format(name(self)); })
      .def("__reduce__", [=](const DType& self) -> Any {
        return nb::make_tuple(python_function("devmat._convert", "unpickle_dtype"), nb::make_tuple(name(self)));
      });
  for (devmat_dtype value = 1; exists(value); ++value) {
    dtype_objects.push_back(nb::cast(DType{value}).release().ptr());
  }
  m.def(
      "dtype", [](const DTypeLike& dtype) { return dtype_object(dtype_of(dtype)); }, "dtype"_a,
      "The DType for a name such as 'float32', or for NumPy's or PyTorch's dtype.");
}

}  // namespace devmat::python
