#include "module.hpp"
#include "numbers.hpp"

namespace devmat::python {
namespace {

// f(2, 3) and f((2, 3)) mean the same.
nb::object spread(const nb::args& values) { return values.size() == 1 ? nb::object(values[0]) : nb::object(values); }

Tensor permuted(const Tensor& tensor, nb::handle order) {
  const Axes axes(order, tensor.ndim());
  return Tensor::from(devmat_tensor_permute, tensor.get(), axes.values, axes.count);
}

Tensor reversed_axes(const Tensor& tensor) {
  int32_t axes[DEVMAT_MAX_DIMS] = {};
  for (int32_t d = 0; d < tensor.ndim(); ++d) axes[d] = tensor.ndim() - 1 - d;
  return Tensor::from(devmat_tensor_permute, tensor.get(), axes, tensor.ndim());
}

Tensor swapped(const Tensor& tensor, int32_t axis1, int32_t axis2) {
  return Tensor::from(devmat_tensor_transpose, tensor.get(), axis1, axis2);
}

Tensor swap_axes(const Tensor& tensor, int64_t axis1, int64_t axis2) {
  return swapped(tensor, checked_axis(axis1, tensor.ndim()), checked_axis(axis2, tensor.ndim()));
}

Tensor transposed(const Tensor& tensor, const nb::args& axes) {
  if (axes.empty() || spread(axes).is_none()) return reversed_axes(tensor);
  if (axes.size() != 2) return permuted(tensor, spread(axes));
  const Axes pair(axes, tensor.ndim());
  return swapped(tensor, pair.values[0], pair.values[1]);
}

Tensor with_new_axis(const Tensor& tensor, int64_t axis) {
  Dims shape(tensor);
  shape.insert(checked_axis(axis, shape.count + 1), 1);
  return reshaped(tensor, shape);
}

Tensor squeezed(const Tensor& tensor, const Ints& given_axis, const Ints& dim) {
  const nb::handle axis = axis_or_dim(given_axis, dim);
  uint32_t named = 0;
  if (!axis.is_none()) {
    const Axes axes(axis, tensor.ndim());
    for (int32_t i = 0; i < axes.count; ++i) named |= 1U << axes.values[i];
  }
  Dims shape;
  for (int32_t d = 0; d < tensor.ndim(); ++d) {
    const int64_t size = tensor.shape()[d];
    const bool drop = axis.is_none() ? size == 1 : (named >> d & 1) != 0;
    if (drop && size != 1) {
      fail(DEVMAT_ERROR_SHAPE, "cannot squeeze axis %d: its size is %lld, not 1", d, static_cast<long long>(size));
    }
    if (!drop) shape.append(size);
  }
  return reshaped(tensor, shape);
}

Tensor unsqueezed(const Tensor& tensor, const std::optional<int64_t>& axis, const std::optional<int64_t>& dim) {
  if (axis && dim) refuse_axis_and_dim();
  if (!axis && !dim) fail(PyExc_TypeError, "unsqueeze() needs an axis");
  return with_new_axis(tensor, axis ? *axis : *dim);
}

bool is_integer(nb::handle key) {
  if (PyLong_Check(key.ptr())) return !PyBool_Check(key.ptr());
  const nb::object number = as_number(key);
  return number.is_valid() && PyLong_CheckExact(number.ptr());
}

Tensor selected(const Tensor& tensor, int32_t axis, nb::handle key, int32_t axis_as_written) {
  const Py_ssize_t index = PyNumber_AsSsize_t(key.ptr(), nullptr);
  if (index == -1 && PyErr_Occurred() != nullptr) nb::raise_python_error();
  const int64_t size = tensor.shape()[axis];
  if (index < -size || index >= size) {
    fail(DEVMAT_ERROR_INDEX, "index %S is out of range for axis %d, which has size %lld", key.ptr(), axis_as_written,
         static_cast<long long>(size));
  }
  return Tensor::from(devmat_tensor_select, tensor.get(), axis, index);
}

Tensor sliced(const Tensor& tensor, int32_t axis, nb::handle key) {
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  if (PySlice_Unpack(key.ptr(), &start, &stop, &step) != 0) nb::raise_python_error();
  return Tensor::from(devmat_tensor_slice, tensor.get(), axis, start, stop, step);
}

// The view for a key of integers, slices, None and Ellipsis; null if the key holds anything else.
Tensor basic_view(Tensor tensor, PyObject* key) {
  const bool is_tuple = PyTuple_Check(key);
  const auto part = [&](Py_ssize_t i) { return is_tuple ? NB_TUPLE_GET_ITEM(key, i) : key; };
  const Py_ssize_t count = is_tuple ? NB_TUPLE_GET_SIZE(key) : 1;
  Py_ssize_t taken = 0;
  Py_ssize_t ellipses = 0;
  for (Py_ssize_t i = 0; i < count; ++i) {
    if (part(i) == Py_Ellipsis) {
      ++ellipses;
    } else if (PySlice_Check(part(i)) || is_integer(part(i))) {
      ++taken;
    } else if (part(i) != Py_None) {
      return {};
    }
  }
  const int32_t ndim = tensor.ndim();
  if (ellipses > 1) fail(DEVMAT_ERROR_INDEX, "an index can have only one ellipsis");
  if (taken > ndim) fail(DEVMAT_ERROR_INDEX, "too many indices: %zd for a tensor of %d dimensions", taken, ndim);

  int32_t axis = 0;
  int32_t removed = 0;
  Dims new_axes;  // added last, so that no step on the way has too many dimensions
  for (Py_ssize_t i = 0; i < count; ++i) {
    if (part(i) == Py_Ellipsis) {
      axis += static_cast<int32_t>(ndim - taken);
    } else if (part(i) == Py_None) {
      new_axes.append(axis + new_axes.count);
    } else if (PySlice_Check(part(i))) {
      tensor = sliced(tensor, axis++, part(i));
    } else {
      tensor = selected(tensor, axis, part(i), axis + removed++);
    }
  }
  for (int32_t i = 0; i < new_axes.count; ++i) tensor = with_new_axis(tensor, new_axes.values[i]);
  return tensor;
}

}  // namespace

Tensor reshaped(const Tensor& tensor, const Dims& shape) {
  devmat_tensor* view = nullptr;
  const devmat_status status = devmat_tensor_reshape(tensor.get(), shape.values, shape.count, &view);
  if (status == DEVMAT_ERROR_UNSUPPORTED && !tensor.has(DEVMAT_TENSOR_CONTIGUOUS)) {
    return reshaped(Call(tensor.get()).make(devmat_tensor_contiguous, tensor.get()), shape);
  }
  check(status);
  return Tensor::adopt(view);
}

PyObject* get_item(PyObject* self, PyObject* key) noexcept {
  return object_slot([&]() -> nb::object {
    Tensor view = basic_view(nb::borrow<Tensor>(self), key);
    if (view.is_valid()) return view;
    return python_function("devmat._indexing", "take")(nb::handle(self), nb::handle(key));
  });
}

PyObject* get_row(PyObject* self, Py_ssize_t index) noexcept {
  // Every loop ends here, so this error is kept cheap.
  if (index >= PyObject_Size(self)) return PyErr_Format(PyExc_IndexError, "the tensor has no row %zd", index);
  return object_slot([&] { return Tensor::from(devmat_tensor_select, handle_of(self), 0, index); });
}

int set_item(PyObject* self, PyObject* key, PyObject* value) noexcept {
  return slot(-1, [&] {
    if (value == nullptr) fail(PyExc_TypeError, "elements of a tensor cannot be deleted");
    const Tensor view = basic_view(nb::borrow<Tensor>(self), key);
    if (view.is_valid()) {
      assign(view, value);
    } else {
      python_function("devmat._indexing", "put")(nb::handle(self), nb::handle(key), nb::handle(value));
    }
    return 0;
  });
}

void bind_views(nb::module_& m, TensorClass& tensor) {
  const auto broadcast = [](const Tensor& x, const Ints& sizes) {
    const Dims shape(sizes);
    return Tensor::from(devmat_tensor_broadcast, x.get(), shape.values, shape.count);
  };
  constexpr const char* kBroadcast = "A view that repeats axes of size 1, and adds leading ones. It cannot be written.";
  m.def("broadcast_to", broadcast, "x"_a, "shape"_a, kBroadcast);
  tensor.def("broadcast_to", broadcast, "shape"_a, kBroadcast)
      .def_prop_ro("T", reversed_axes, "A view with the axes reversed.")
      .def_prop_ro(
          "mT", [](const Tensor& self) { return swapped(self, -1, -2); }, "A view with the last two axes exchanged.")
      .def("transpose", transposed, nb::sig("def transpose(self, *axes: devmat.typing.Ints) -> devmat._core.Tensor"),
           "A view. Two separate integers swap those axes; a sequence gives the order of all; nothing reverses them.")
      .def("swapaxes", swap_axes, "axis1"_a, "axis2"_a, "A view with two axes exchanged.")
      .def(
          "reshape", [](const Tensor& self, const nb::args& shape) { return reshaped(self, Dims(spread(shape))); },
          nb::sig("def reshape(self, *shape: devmat.typing.Ints) -> devmat._core.Tensor"),
          "The same elements in another shape; one size may be -1. A view if the strides allow it, or else a copy.")
      .def(
          "flatten", [](const Tensor& self) { return reshaped(self, Dims(nb::int_(self.size()))); },
          "The elements along one axis. A view if the strides allow it, or else a copy.")
      .def("squeeze", squeezed, "axis"_a = nb::none(), nb::kw_only(), "dim"_a = nb::none(),
           "A view without the given axes of size 1, or without any.")
      .def("unsqueeze", unsqueezed, "axis"_a = nb::none(), nb::kw_only(), "dim"_a = nb::none(),
           "A view with a new axis of size 1.");
}

}  // namespace devmat::python
