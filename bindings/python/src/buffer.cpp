// Python's buffer protocol, in both directions.
#include <algorithm>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "dlpack.hpp"
#include "lease.hpp"

namespace devmat::python {
namespace {

struct Format {
  devmat_dtype dtype;
  const char* letter;
};

constexpr Format kFormats[] = {
    {DEVMAT_FLOAT32, "f"},
    {DEVMAT_FLOAT64, "d"},
    {DEVMAT_FLOAT16, "e"},
    {DEVMAT_INT8, "b"},
    {DEVMAT_INT16, "h"},
    {DEVMAT_INT32, "i"},
    {DEVMAT_INT64, sizeof(long) == 8 ? "l" : "q"},
    {DEVMAT_UINT8, "B"},
    {DEVMAT_UINT16, "H"},
    {DEVMAT_UINT32, "I"},
    {DEVMAT_UINT64, sizeof(long) == 8 ? "L" : "Q"},
    {DEVMAT_BOOL, "?"},
};

struct Layout {
  Py_ssize_t shape[DEVMAT_MAX_DIMS];
  Py_ssize_t strides[DEVMAT_MAX_DIMS];
  Export known;
};

const char* format_of(const Tensor& tensor) {
  for (const Format& format : kFormats) {
    if (format.dtype == tensor.dtype()) return format.letter;
  }
  fail(PyExc_BufferError, "a buffer cannot hold %s; convert it with .astype()", devmat_dtype_name(tensor.dtype()));
}

// 0 if devmat has no such dtype.
devmat_dtype parse_format(const Py_buffer& view) {
  std::string_view format = view.format;
  format.remove_prefix(std::min(format.find_first_not_of("@=<>!"), format.size()));
  const auto among = [&](std::string_view letters) {
    return format.size() == 1 && letters.find(format) != letters.npos;
  };
  const char kind = among("efd") ? 'f' : among("bhilqn") ? 'i' : among("BHILQN") ? 'u' : among("?") ? 'b' : '\0';
  return find_dtype(kind, view.itemsize);
}

bool is_big_endian(const Py_buffer& view) { return view.format[0] == '>' || view.format[0] == '!'; }

Tensor copy_of(const Py_buffer& view, const Dims& shape, devmat_dtype dtype, bool swap) {
  Tensor copy = Tensor::from(devmat_tensor_empty, shape.values, shape.count, dtype, kCpu, nullptr);
  auto* bytes = static_cast<char*>(devmat_tensor_data(copy.get()));
  if (view.len > 0 && PyBuffer_ToContiguous(bytes, const_cast<Py_buffer*>(&view), view.len, 'C') != 0) {
    nb::raise_python_error();
  }
  for (Py_ssize_t at = 0; swap && at < view.len; at += view.itemsize) {
    std::reverse(bytes + at, bytes + at + view.itemsize);
  }
  return copy;
}

void describe(const Tensor& tensor, Py_buffer& view, int flags) {
  if (tensor.device() != kCpu) fail(PyExc_BufferError, "the tensor is on a GPU; copy it to the host with .numpy()");
  const auto asks = [=](int flag) { return (flags & flag) == flag; };
  view = {};
  view.format = const_cast<char*>(format_of(tensor));
  const auto [data, writable] = access_for_export(tensor);
  if (asks(PyBUF_WRITABLE) && !writable) fail(PyExc_BufferError, "the tensor cannot be written; use a .clone()");
  static char nothing;
  view.buf = data != nullptr ? data : &nothing;
  view.readonly = writable ? 0 : 1;
  view.len = static_cast<Py_ssize_t>(tensor.bytes());
  view.itemsize = static_cast<Py_ssize_t>(devmat_dtype_size(tensor.dtype()));
  view.ndim = tensor.ndim();
  auto layout = std::make_unique<Layout>();
  for (int32_t d = 0; d < view.ndim; ++d) {
    layout->shape[d] = tensor.shape()[d];
    layout->strides[d] = devmat_tensor_strides(tensor.get())[d] * view.itemsize;
  }
  view.shape = layout->shape;
  view.strides = layout->strides;

  const auto lacks = [&](char order) { return PyBuffer_IsContiguous(&view, order) == 0; };
  if (((!asks(PyBUF_STRIDES) || asks(PyBUF_C_CONTIGUOUS)) && lacks('C')) || (asks(PyBUF_F_CONTIGUOUS) && lacks('F')) ||
      (asks(PyBUF_ANY_CONTIGUOUS) && lacks('A'))) {
    fail(PyExc_BufferError, "the tensor does not have the layout that was asked for; call .contiguous() first");
  }
  if (!asks(PyBUF_FORMAT)) view.format = nullptr;
  if (!asks(PyBUF_STRIDES)) view.strides = nullptr;
  if (!asks(PyBUF_ND)) {
    view.shape = nullptr;
    view.ndim = 1;
  }
  layout->known = export_of(tensor.get());
  view.internal = layout.release();
  view.obj = Py_NewRef(tensor.ptr());
}

}  // namespace

std::pair<void*, bool> access_for_export(const Tensor& tensor) {
  refuse_export_if_recording(tensor);
  const Call call(tensor.get());
  devmat_stream* stream = tensor.device() == kCpu ? nullptr : call.stream();
  void* data = nullptr;
  if (call.attempt(devmat_tensor_access, tensor.get(), DEVMAT_ACCESS_WRITE, stream, &data) == DEVMAT_OK) {
    return {data, true};
  }
  check(call.attempt(devmat_tensor_access, tensor.get(), DEVMAT_ACCESS_READ, stream, &data));
  return {data, false};
}

int get_buffer(PyObject* self, Py_buffer* view, int flags) noexcept {
  view->obj = nullptr;
  return slot(-1, [&] {
    describe(nb::borrow<Tensor>(self), *view, flags);
    return 0;
  });
}

void release_buffer(PyObject*, Py_buffer* view) noexcept { delete static_cast<Layout*>(view->internal); }

Tensor from_buffer(const Any& object, bool may_copy) {
  const nb::object memory = owned(PyMemoryView_FromObject(object.ptr()));
  const Py_buffer view = view_of(memory);
  const devmat_dtype dtype = parse_format(view);
  if (dtype == 0) {
    const nb::object shown = nb::getattr(object, "dtype", nb::str(view.format));
    fail(DEVMAT_ERROR_DTYPE, "devmat has no dtype for elements of type %S; convert them to real numbers", shown.ptr());
  }
  const bool swap = is_big_endian(view);
  bool usable = !swap && view.suboffsets == nullptr && reinterpret_cast<uintptr_t>(view.buf) % view.itemsize == 0;
  Dims shape;
  Dims strides;
  for (int d = 0; d < view.ndim; ++d) {
    shape.append(view.shape[d]);
    strides.append(view.strides[d] / view.itemsize);
    usable &= view.shape[d] <= 1 || view.strides[d] % view.itemsize == 0;
  }
  if (!usable && !may_copy) {
    fail(DEVMAT_ERROR_INVALID_ARGUMENT, "unaligned or big-endian data must be copied, but copy is False");
  }
  if (!usable) return copy_of(view, shape, dtype, swap);
  return lease(memory, view.buf, shape, strides.values, dtype, kCpu, view.readonly != 0);
}

TensorOrNone from_arrays(const Any& sequence) {
  const auto arrays = nb::borrow<nb::tuple>(owned(PySequence_Tuple(sequence.ptr())));
  const nb::handle numpy = PyDict_GetItemString(PyImport_GetModuleDict(), "numpy");
  if (!numpy.is_valid()) return nb::none();
  const nb::object ndarray = nb::getattr(numpy, "ndarray", nb::none());
  Tensor result;
  std::string format;
  char* next = nullptr;
  for (const nb::handle array : arrays) {
    Py_buffer view;
    if (!array.type().is(ndarray)) return nb::none();
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
      PyErr_Clear();
      return nb::none();
    }
    const Owner<Py_buffer, PyBuffer_Release> held(&view);
    if (!result.is_valid()) {
      format = view.format;
      const devmat_dtype dtype = parse_format(view);
      if (dtype == 0 || is_big_endian(view)) return nb::none();
      Dims shape;
      shape.append(static_cast<int64_t>(arrays.size()));
      for (int d = 0; d < view.ndim; ++d) shape.append(view.shape[d]);
      result = Tensor::from(devmat_tensor_empty, shape.values, shape.count, dtype, kCpu, nullptr);
      next = static_cast<char*>(devmat_tensor_data(result.get()));
    }
    if (format != view.format ||
        !std::equal(view.shape, view.shape + view.ndim, result.shape() + 1, result.shape() + result.ndim())) {
      return nb::none();
    }
    next = std::copy_n(static_cast<const char*>(view.buf), view.len, next);
  }
  return result.is_valid() ? nb::object(result) : nb::none();
}

}  // namespace devmat::python
