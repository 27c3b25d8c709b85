#include "tensor.hpp"

#include <structmember.h>

#include <algorithm>
#include <vector>

#include "module.hpp"
#include "numbers.hpp"
#include "operators.hpp"

namespace devmat::python {
namespace {

constexpr char kDoc[] =
    "A strided array on one device. Make one with devmat.tensor(), devmat.zeros() and the like.\n\n"
    "It works like a NumPy array, but operands must share one device and one dtype. A number takes the tensor's dtype.";

void deallocate(PyObject* self) noexcept {
  if (reinterpret_cast<TensorObject*>(self)->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  devmat_tensor* handle = handle_of(self);
  Py_XDECREF(reinterpret_cast<TensorObject*>(self)->kept);
  PyObject_Free(self);
  Py_DECREF(tensor_type);
  devmat_tensor_release(handle);
}

PyObject* refuse_construction(PyTypeObject*, PyObject*, PyObject*) noexcept {
  PyErr_SetString(PyExc_TypeError, "Tensor cannot be called; use devmat.tensor(data), or a factory such as zeros()");
  return nullptr;
}

Py_ssize_t length(PyObject* self) noexcept {
  if (devmat_tensor_ndim(handle_of(self)) > 0) return devmat_tensor_shape(handle_of(self))[0];
  PyErr_SetString(PyExc_TypeError, "a tensor of 0 dimensions has no length and no rows; read it with .item()");
  return -1;
}

PyObject* iterate(PyObject* self) noexcept { return length(self) < 0 ? nullptr : PySeqIter_New(self); }

PyObject* represent(PyObject* self) noexcept {
  return object_slot(
      [&] { return take_string(Call(handle_of(self)).get<char*>(devmat_tensor_to_string, handle_of(self))); });
}

int truth(PyObject* self) noexcept {
  return slot(-1, [&] {
    const auto tensor = nb::borrow<Tensor>(self);
    if (tensor.size() != 1) {
      fail(DEVMAT_ERROR_SHAPE, "the truth of a tensor with %lld elements is ambiguous; use .any(), .all() or .size",
           static_cast<long long>(tensor.size()));
    }
    return PyObject_IsTrue(item(tensor).ptr());
  });
}

template <PyObject* (*Convert)(PyObject*)>
PyObject* convert_item(PyObject* self) noexcept {
  return object_slot([&] { return owned(Convert(item(nb::borrow<Tensor>(self)).ptr())); });
}

PyObject* as_index(PyObject* self) noexcept {
  const char kind = kind_of(devmat_tensor_dtype(handle_of(self)));
  if (devmat_tensor_ndim(handle_of(self)) == 0 && (kind == 'i' || kind == 'u')) {
    return convert_item<PyNumber_Long>(self);
  }
  PyErr_SetString(PyExc_TypeError, "only an integer tensor of 0 dimensions can stand for an integer");
  return nullptr;
}

// For a name of PyTorch's, the error gives devmat's way.
PyObject* get_attribute(PyObject* self, PyObject* name) noexcept {
  PyObject* value = PyObject_GenericGetAttr(self, name);
  if (value != nullptr || !PyErr_ExceptionMatches(PyExc_AttributeError) || PyUnicode_GetLength(name) == 0 ||
      PyUnicode_ReadChar(name, 0) == '_') {
    return value;
  }
  PyErr_Clear();
  return object_slot([&] { return python_function("devmat._torch_names", "refuse")("x", nb::handle(name)); });
}

void create_type() {
  static PyMemberDef members[] = {
      {"__weaklistoffset__", T_PYSSIZET, offsetof(TensorObject, weak_references), READONLY, nullptr}, {}};
  std::vector<PyType_Slot> slots = {
      {Py_tp_doc, const_cast<char*>(kDoc)},
      {Py_tp_members, members},
      type_slot(Py_tp_new, refuse_construction),
      type_slot(Py_tp_dealloc, deallocate),
      type_slot(Py_tp_getattro, get_attribute),
      type_slot(Py_tp_repr, represent),
      type_slot(Py_tp_hash, PyObject_HashNotImplemented),
      type_slot(Py_tp_iter, iterate),
      type_slot(Py_sq_length, length),
      type_slot(Py_sq_item, get_row),
      type_slot(Py_mp_subscript, get_item),
      type_slot(Py_mp_ass_subscript, set_item),
      type_slot(Py_nb_bool, truth),
      type_slot(Py_nb_int, convert_item<PyNumber_Long>),
      type_slot(Py_nb_float, convert_item<PyNumber_Float>),
      type_slot(Py_nb_index, as_index),
      type_slot(Py_bf_getbuffer, get_buffer),
      type_slot(Py_bf_releasebuffer, release_buffer),
  };
  add_operator_slots(slots);
  slots.push_back({0, nullptr});
  PyType_Spec spec = {"devmat._core.Tensor", sizeof(TensorObject), 0, Py_TPFLAGS_DEFAULT, slots.data()};
  tensor_type = reinterpret_cast<PyTypeObject*>(owned(PyType_FromSpec(&spec)).release().ptr());
}

int64_t size_argument(nb::handle value) {
  const Py_ssize_t size = PyNumber_AsSsize_t(value.ptr(), PyExc_OverflowError);
  if (size != -1 || PyErr_Occurred() == nullptr) return size;
  if (!PyErr_ExceptionMatches(PyExc_OverflowError)) nb::raise_python_error();
  PyErr_Clear();
  fail(DEVMAT_ERROR_SHAPE, "%R is too large for a size or an axis", value.ptr());
}

}  // namespace

Tensor Tensor::adopt(devmat_tensor* handle) {
  auto* object = PyObject_New(TensorObject, tensor_type);
  if (object == nullptr) {
    devmat_tensor_release(handle);
    nb::raise_python_error();
  }
  object->handle = handle;
  object->weak_references = nullptr;
  object->kept = nullptr;
  return nb::steal<Tensor>(&object->base);
}

Dims::Dims(const Tensor& tensor) : count(tensor.ndim()) { std::copy_n(tensor.shape(), count, values); }

Dims::Dims(nb::handle ints) {
  if (PySequence_Check(ints.ptr()) != 0 && PySequence_Size(ints.ptr()) >= 0) {
    for (const nb::handle value : ints) append(size_argument(value));
  } else {
    PyErr_Clear();  // an array of 0 dimensions has no length
    append(size_argument(ints));
  }
}

void Dims::insert(int32_t at, int64_t value) {
  if (count == DEVMAT_MAX_DIMS) fail(DEVMAT_ERROR_SHAPE, "a tensor has at most %d dimensions", DEVMAT_MAX_DIMS);
  for (int32_t d = count++; d > at; --d) values[d] = values[d - 1];
  values[at] = value;
}

int32_t checked_axis(int64_t axis, int32_t ndim) {
  if (axis < -ndim || axis >= ndim) {
    fail(DEVMAT_ERROR_INDEX, "axis %lld is out of range for %d dimensions", static_cast<long long>(axis), ndim);
  }
  return static_cast<int32_t>(axis < 0 ? axis + ndim : axis);
}

void refuse_axis_and_dim() { fail(PyExc_TypeError, "axis and dim are one argument; give only one of them"); }

Axes::Axes(nb::handle ints, int32_t ndim) {
  const Dims wide(ints);
  for (; count < wide.count; ++count) values[count] = checked_axis(wide.values[count], ndim);
}

NamedHandles::NamedHandles(const NamedTensors& pairs) {
  for (const auto& [name, tensor] : pairs) {
    names.push_back(c_string(name));
    tensors.push_back(tensor.get());
  }
}

IntTuple int_tuple(const int64_t* values, int32_t count) {
  nb::object tuple = owned(PyTuple_New(count));
  for (int32_t i = 0; i < count; ++i) {
    NB_TUPLE_SET_ITEM(tuple.ptr(), i, owned(PyLong_FromLongLong(values[i])).release().ptr());
  }
  return tuple;
}

TensorClass bind_tensor(nb::module_& m) {
  create_type();
  auto tensor = nb::borrow<TensorClass>(nb::handle(tensor_type));
  m.attr("Tensor") = tensor;
  tensor
      .def_prop_ro(
          "device", [](const Tensor& self) { return Device{self.device()}; }, "Where the elements are.")
      .def_prop_ro(
          "dtype", [](const Tensor& self) { return dtype_object(self.dtype()); }, "The type of the elements.")
      .def_prop_ro(
          "shape", [](const Tensor& self) { return int_tuple(self.shape(), self.ndim()); }, "The size of each axis.")
      .def_prop_ro(
          "strides", [](const Tensor& self) { return int_tuple(devmat_tensor_strides(self.get()), self.ndim()); },
          "The step along each axis, in elements (NumPy counts bytes).")
      .def_prop_ro(
          "ndim", [](const Tensor& self) { return self.ndim(); }, "The number of axes.")
      .def_prop_ro(
          "size", [](const Tensor& self) { return self.size(); }, "The number of elements.")
      .def_prop_ro(
          "nbytes", [](const Tensor& self) { return self.bytes(); }, "The size of the elements together, in bytes.")
      .def_prop_rw(
          "data", [](const Tensor& self) { return self; },
          [](const Tensor& self, const Operand& value) { assign(self, value); },
          "The tensor itself, for code that was written for PyTorch's parameters. Assigning to it copies the values "
          "in.")
      .def(
          "data_ptr", [](const Tensor& self) { return reinterpret_cast<uintptr_t>(devmat_tensor_data(self.get())); },
          "The address of the first element, on the tensor's device. To use the memory, call access() instead.")
      .def("__format__", [](const Tensor& self, const nb::str& spec) {
        const nb::object shown = nb::len(spec) == 0 && self.ndim() > 0 ? nb::object(self) : item(self);
        return nb::borrow<nb::str>(shown.is(self) ? nb::repr(self) : owned(PyObject_Format(shown.ptr(), spec.ptr())));
      });
  const auto flag = [&](const char* name, uint32_t bit, const char* doc) {
    tensor.def_prop_ro(
        name, [=](const Tensor& self) { return self.has(bit); }, doc);
  };
  flag("is_contiguous", DEVMAT_TENSOR_CONTIGUOUS, "Whether the elements are in row-major order, without gaps.");
  flag("is_read_only", DEVMAT_READ_ONLY, "Whether the memory was lent for reading only.");
  flag("is_pinned", DEVMAT_TENSOR_PINNED, "Whether it is in host memory that a GPU copies asynchronously.");
  return tensor;
}

}  // namespace devmat::python
