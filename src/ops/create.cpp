#include "ops/create.hpp"

#include "core/error.hpp"
#include "core/memory/allocator.hpp"
#include "core/memory/borrowed_buffer.hpp"
#include "core/scalar.hpp"
#include "ops/checks.hpp"
#include "runtime/registry.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

// Borrowed memory that may wait for a whole device before we force that wait.
constexpr size_t kMostSetAside = 16;

void fill_bits(const Tensor& tensor, uint64_t bits, Stream& stream) {
  if (tensor.size() > 0) stream.submit(Fill{make_loop(tensor), item_size(tensor.dtype()), bits}, {tensor.write()});
}

void require_dtype(const Backend& backend, DType dtype) {
  if (dtype != DType::kFloat64 || backend.has_float64()) return;
  fail(Status::kUnsupported,
       "{} has no float64, which is also what the mean, norm or quotient of integers is; convert to float32 with "
       "devmat_tensor_cast() first",
       backend.device());
}

// Strides that mean nothing (of a size-1 dimension, or an empty tensor) may be anything, and are replaced.
Strides checked_strides(const void* data, const Shape& shape, const int64_t* given, DType dtype) {
  Strides strides = row_major_strides(shape);
  if (element_count(shape) == 0) return strides;
  auto low = reinterpret_cast<intptr_t>(data);
  intptr_t high = low;
  bool overflow = false;
  for (int32_t d = 0; d < shape.size(); ++d) {
    if (given != nullptr && shape[d] > 1) strides[d] = given[d];
    intptr_t reach = 0;
    intptr_t& end = strides[d] < 0 ? low : high;
    // A whole extra step must fit, so that arithmetic on a view's strides cannot overflow.
    overflow |= __builtin_mul_overflow(strides[d], shape[d] * item_size(dtype), &reach) ||
                __builtin_add_overflow(end, reach - strides[d] * item_size(dtype), &end);
  }
  if (overflow || (low < 0) != (high < 0)) {
    fail(Status::kShape, "shape {} with strides {} reaches outside the address space", shape, strides);
  }
  return strides;
}

}  // namespace

Tensor empty(const Shape& shape, DType dtype, Stream& stream) {
  require_dtype(stream.backend(), dtype);
  Ref<Buffer> buffer = stream.backend().allocator().allocate(checked_bytes(shape, dtype), &stream);
  if (stream.recording()) stream.note_result(*buffer);
  return {std::move(buffer), dtype, shape};
}

Tensor empty(const Shape& shape, DType dtype, Device device, Stream* stream) {
  return empty(shape, dtype, runtime::stream_for(device, stream));
}

Tensor empty_pinned(const Shape& shape, DType dtype, Device peer) {
  const int64_t bytes = checked_bytes(shape, dtype);
  Backend& backend = runtime::stream_for(peer, nullptr).backend();
  Ref<Buffer> buffer = backend.pinned_allocator().allocate(bytes, nullptr);
  buffer->wait_for_host(Mode::kWrite);  // the caller may write through the raw pointer
  return {std::move(buffer), dtype, shape};
}

Tensor full(const Shape& shape, double value, DType dtype, Device device, Stream* stream) {
  const uint64_t bits = element_bits(value, dtype);
  Stream& on = runtime::stream_for(device, stream);
  Tensor result = empty(shape, dtype, on);
  fill_bits(result, bits, on);
  return result;
}

void fill(const Tensor& tensor, double value, Stream* stream) {
  require_writable(tensor, "the tensor");
  fill_bits(tensor, element_bits(value, tensor.dtype()), runtime::stream_for(tensor.device(), stream));
}

Tensor borrow(void* data, const Shape& shape, const int64_t* strides, DType dtype, Device device, bool read_only,
              Stream* stream) {
  const bool has_elements = checked_bytes(shape, dtype) > 0;
  if (has_elements && data == nullptr) fail(Status::kInvalidArgument, "data is NULL, but shape {} is not empty", shape);
  if (has_elements && reinterpret_cast<uintptr_t>(data) % item_size(dtype) != 0) {
    fail(Status::kInvalidArgument,
         "data is not aligned to the {} bytes of a {}; copy it with devmat_tensor_from_host()", item_size(dtype),
         dtype);
  }
  const Strides checked = checked_strides(data, shape, strides, dtype);
  Stream& on = runtime::stream_for(device, stream);
  require_dtype(on.backend(), dtype);
  if (has_elements) on.backend().check_pointer(data);
  BorrowedBuffer::reclaim(kMostSetAside);  // so that a loop which never waits does not pile them up
  Tensor result(make_ref<BorrowedBuffer>(device, data), static_cast<std::byte*>(data), dtype, shape, checked,
                read_only);
  on.note_written(result.buffer());
  return result;
}

void* declare_access(const Tensor& tensor, Mode mode, Stream* stream) {
  if (mode == Mode::kWrite) require_writable(tensor, "the tensor");
  // The caller's code may read in either mode. Once the graph is made, it may take the address ahead of a replay.
  if (tensor.buffer().values() == Buffer::Values::kBeingRecorded) tensor.buffer().admit(Mode::kRead);
  // A GPU's kernel may use pinned memory too.
  const bool from_gpu =
      stream != nullptr && tensor.buffer().pinned() && stream->backend().is_peer(tensor.buffer().owner());
  if (!from_gpu && stream != nullptr && tensor.buffer().pinned()) stream = nullptr;  // the host waits in its place
  (from_gpu ? *stream : runtime::stream_for(tensor.device(), stream)).declare({&tensor.buffer(), mode});
  return tensor.data();
}

}  // namespace devmat::ops
