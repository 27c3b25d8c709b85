// devmat.Tensor is a plain CPython type: nanobind's instance table and dispatch would cost as much as a small product.
#pragma once

#include <nanobind/stl/optional.h>

#include <optional>

#include "device.hpp"
#include "dtype.hpp"

namespace devmat::python {

struct TensorObject {
  PyObject base;
  devmat_tensor* handle;
  PyObject* weak_references;
  PyObject* kept;  // null, or a set of what __cuda_array_interface__ needs alive for as long as the object
};

inline PyTypeObject* tensor_type = nullptr;

inline bool is_tensor(PyObject* object) { return Py_TYPE(object) == tensor_type; }
inline devmat_tensor* handle_of(PyObject* tensor) { return reinterpret_cast<TensorObject*>(tensor)->handle; }

class Tensor : public nb::object {
  NB_OBJECT_DEFAULT(Tensor, nb::object, "devmat._core.Tensor", is_tensor)

  // Takes over the caller's reference.
  static Tensor adopt(devmat_tensor* handle);

  // What a C function gives that neither queues nor waits.
  template <class Function, class... Args>
  static Tensor from(Function function, Args... args) {
    devmat_tensor* result = nullptr;
    check(function(args..., &result));
    return adopt(result);
  }

  devmat_tensor* get() const { return handle_of(ptr()); }
  devmat_device device() const { return devmat_tensor_device(get()); }
  devmat_dtype dtype() const { return devmat_tensor_dtype(get()); }
  int32_t ndim() const { return devmat_tensor_ndim(get()); }
  int64_t size() const { return devmat_tensor_size(get()); }
  size_t bytes() const { return size() * devmat_dtype_size(dtype()); }
  const int64_t* shape() const { return devmat_tensor_shape(get()); }
  bool has(uint32_t flag) const { return (devmat_tensor_flags(get()) & flag) != 0; }
};

DEVMAT_ANNOTATION(TensorOrNone, "devmat._core.Tensor | None");

using Out = std::optional<Tensor>;  // an `out=` argument

// Only its def functions are used, which work on any heap type.
using TensorClass = nb::class_<TensorObject>;

// A call that queues work. It adds the current stream to the arguments, and releases the GIL unless the work is sure
// to be short.
class Call {
 public:
  explicit Call(devmat_stream* stream) : stream_(stream), brief_(false) {}
  explicit Call(const devmat_tensor* a, const devmat_tensor* b = nullptr) {
    const devmat_device device = devmat_tensor_device(a);
    stream_ = current_stream(device);
    // The product of the sizes bounds the work of both a broadcast and a matrix product.
    brief_ = device == kCpu && weight(a) * (b != nullptr ? weight(b) : 1) < kLong;
  }

  template <class Function, class... Args>
  devmat_status attempt(Function function, Args... args) const {
    return brief_ ? function(args...) : unlocked(function, args...);
  }

  template <class Function, class... Args>
  void run(Function function, Args... args) const {
    check(attempt(function, args..., stream_));
  }

  template <class Result, class Function, class... Args>
  Result get(Function function, Args... args) const {
    Result result{};
    check(attempt(function, args..., stream_, &result));
    return result;
  }

  template <class Function, class... Args>
  Tensor make(Function function, Args... args) const {
    return Tensor::adopt(get<devmat_tensor*>(function, args...));
  }

  // Calls the _into form if there is an `out`.
  template <class Function, class Into, class... Args>
  Tensor make_or_write(const Out& out, Function function, Into into, Args... args) const {
    if (!out) return make(function, args...);
    Call(stream_, brief_ && weight(out->get()) < kLong).run(into, args..., out->get());
    return *out;
  }

  devmat_stream* stream() const { return stream_; }

 private:
  static constexpr int64_t kLong = 1 << 16;

  Call(devmat_stream* stream, bool brief) : stream_(stream), brief_(brief) {}

  // Pinned memory may have to wait for a GPU, and an empty operand may have a large result.
  static int64_t weight(const devmat_tensor* t) {
    const int64_t size = devmat_tensor_size(t);
    return size == 0 || size > kLong || (devmat_tensor_flags(t) & DEVMAT_TENSOR_PINNED) != 0 ? kLong : size;
  }

  devmat_stream* stream_;
  bool brief_;
};

// A shape, strides or axes.
struct Dims {
  int64_t values[DEVMAT_MAX_DIMS] = {};
  int32_t count = 0;

  Dims() = default;
  Dims(std::initializer_list<int64_t> list) {
    for (const int64_t value : list) append(value);
  }
  explicit Dims(const Tensor& tensor);  // its shape
  explicit Dims(nb::handle ints);       // an integer, or a sequence of them
  void insert(int32_t at, int64_t value);
  void append(int64_t value) { insert(count, value); }
};

// A count of 0 gives an empty tuple, whatever `values` is.
IntTuple int_tuple(const int64_t* values, int32_t count);

// From 0; a negative axis counts from the end.
int32_t checked_axis(int64_t axis, int32_t ndim);

// PyTorch's name for an axis.
using Dim = std::optional<int32_t>;

[[noreturn]] void refuse_axis_and_dim();

inline int32_t axis_or_dim(int32_t axis, const Dim& dim, int32_t default_axis) {
  if (dim && axis != default_axis) refuse_axis_and_dim();
  return dim.value_or(axis);
}

// The same where the default is None.
inline nb::handle axis_or_dim(nb::handle axis, nb::handle dim) {
  if (!axis.is_none() && !dim.is_none()) refuse_axis_and_dim();
  return dim.is_none() ? axis : dim;
}

struct Axes {
  int32_t values[DEVMAT_MAX_DIMS] = {};
  int32_t count = 0;

  Axes(nb::handle ints, int32_t ndim);
};

using NamedTensors = std::vector<std::pair<nb::str, Tensor>>;

// Those as the C interface takes them, valid for as long as they are.
struct NamedHandles {
  std::vector<const char*> names;
  std::vector<const devmat_tensor*> tensors;

  explicit NamedHandles(const NamedTensors& pairs);
  int32_t count() const { return static_cast<int32_t>(names.size()); }
};

Tensor to_device(const Tensor& tensor, devmat_device device);
Tensor cast(const Tensor& tensor, devmat_dtype dtype);  // the same object if it has that dtype
Tensor reshaped(const Tensor& tensor, const Dims& shape);
// Any layout that stays within the tensor's memory, from `offset` elements after its first.
Tensor strided_view(const Tensor& tensor, int64_t offset, const Dims& shape, const Dims& strides,
                    bool read_only = false);
void assign(const Tensor& destination, nb::handle value);

// The slots that other files define.
PyObject* get_item(PyObject* self, PyObject* key) noexcept;
PyObject* get_row(PyObject* self, Py_ssize_t index) noexcept;
int set_item(PyObject* self, PyObject* key, PyObject* value) noexcept;
int get_buffer(PyObject* self, Py_buffer* view, int flags) noexcept;
void release_buffer(PyObject* self, Py_buffer* view) noexcept;

}  // namespace devmat::python
