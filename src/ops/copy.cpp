#include "ops/copy.hpp"

#include "core/error.hpp"
#include "core/memory/borrowed_buffer.hpp"
#include "core/scalar.hpp"
#include "ops/checks.hpp"
#include "ops/create.hpp"
#include "runtime/streams.hpp"
#include "runtime/transfer.hpp"

namespace devmat::ops {
namespace {

void copy_within_device(const Tensor& to, const Tensor& from, Stream& stream) {
  stream.submit(Copy{make_loop(to, from), item_size(to.dtype())}, {to.write(), from.read()});
}

// The transfer's stream if it is this device's, or else this device's default stream.
Stream& stream_at(Device device, Stream& stream) {
  return stream.device() == device ? stream : runtime::stream_for(device, nullptr);
}

// A graph holds the work of one GPU's stream, so no step of the copy may run elsewhere.
void require_recordable(const Tensor& to, const Tensor& from, Stream& stream) {
  if (!stream.recording() || to.device() == from.device()) return;
  if (to.device().is_gpu() && from.device().is_gpu()) stream.refuse_if_recording("a copy between two GPUs");
  const Tensor& host = to.device().is_cpu() ? to : from;
  if (!runtime::reaches(stream, host) || !host.contiguous() || (&host == &to && to.size() != from.size())) {
    stream.refuse_if_recording(
        "a copy that the host must take part in (a contiguous tensor from devmat_tensor_empty_pinned() can be "
        "recorded)");
  }
}

void copy_between_devices(const Tensor& to, const Tensor& from, Stream& stream) {
  const Tensor packed = contiguous(from, &stream_at(from.device(), stream));
  if (to.contiguous() && to.size() == from.size()) return runtime::transfer(to, packed, stream);
  Stream& at_destination = stream_at(to.device(), stream);
  const Tensor landed = empty(from.shape(), from.dtype(), at_destination);
  runtime::transfer(landed, packed, stream);
  copy_within_device(to, landed, at_destination);
}

Tensor host_view(const void* data, size_t bytes, const Shape& shape, DType dtype) {
  const int64_t needed = checked_bytes(shape, dtype);
  if (bytes != static_cast<size_t>(needed)) {
    fail(Status::kShape, "bytes is {}, but a {} tensor of shape {} has {} bytes", bytes, dtype, shape, needed);
  }
  if (data == nullptr && bytes > 0) fail(Status::kInvalidArgument, "data is NULL, but bytes is {}", bytes);
  return {make_ref<BorrowedBuffer>(Device::cpu(), const_cast<void*>(data)), dtype, shape};
}

void copy_caller_memory(const Tensor& to, const Tensor& host, Stream& stream) {
  if (!stream.recording()) return copy(to, host, &stream);
  // The caller may reuse the memory, so the graph keeps today's values.
  const Tensor snapshot = empty_pinned(host.shape(), host.dtype(), stream.device());
  copy(snapshot, host, nullptr);
  copy(to, snapshot, &stream);
}

uint64_t item_bits(const Tensor& tensor, Stream* stream) {
  if (tensor.size() != 1) {
    fail(Status::kShape, "shape {} has {} elements, not 1; pick one with devmat_tensor_select()", tensor.shape(),
         tensor.size());
  }
  require_not_strict(tensor, "taking an item");
  uint64_t bits = 0;
  to_host(tensor, &bits, tensor.bytes(), stream);
  return bits;
}

}  // namespace

void copy(const Tensor& to, const Tensor& from, Stream* stream) {
  require_writable(to, "the destination");
  require_same_dtype(to, "the destination", from, "the source");
  broadcast_strides(from, to.shape());
  Stream& on = runtime::transfer_stream(to.device(), from.device(), stream);
  if (to.size() == 0) return;
  require_recordable(to, from, on);
  if (to.device() != from.device()) {
    copy_between_devices(to, from, on);
  } else if (!to.same_elements(from)) {
    copy_within_device(to, unaliased(from, to, on), on);
  }
}

Tensor clone(const Tensor& tensor, Device device, Stream* stream) {
  Stream& on = runtime::transfer_stream(device, tensor.device(), stream);
  Tensor result = empty(tensor.shape(), tensor.dtype(), stream_at(device, on));
  copy(result, tensor, &on);
  return result;
}

Tensor to(const Tensor& tensor, Device device, Stream* stream) {
  if (tensor.device() != device) return clone(tensor, device, stream);
  if (stream != nullptr) runtime::stream_for(device, stream);
  return tensor;
}

Tensor contiguous(const Tensor& tensor, Stream* stream) {
  return tensor.contiguous() ? to(tensor, tensor.device(), stream) : clone(tensor, tensor.device(), stream);
}

Tensor unaliased(const Tensor& input, const Tensor& output, Stream& stream) {
  return input.overlaps(output) && !input.same_elements(output) ? clone(input, input.device(), &stream) : input;
}

Tensor from_host(const void* data, size_t bytes, const Shape& shape, DType dtype, Device device, Stream* stream) {
  const Tensor host = host_view(data, bytes, shape, dtype);
  Stream& on = runtime::stream_for(device, stream);
  Tensor result = empty(shape, dtype, on);
  copy_caller_memory(result, host, on);
  return result;
}

void copy_from_host(const Tensor& to, const void* data, size_t bytes, Stream* stream) {
  copy_caller_memory(to, host_view(data, bytes, to.shape(), to.dtype()), runtime::stream_for(to.device(), stream));
}

void to_host(const Tensor& tensor, void* data, size_t bytes, Stream* stream) {
  const Tensor host = host_view(data, bytes, tensor.shape(), tensor.dtype());
  // A pinned tensor is often read with the stream that fills it.
  Stream& on = stream != nullptr && tensor.buffer().pinned() ? *stream : runtime::stream_for(tensor.device(), stream);
  on.refuse_if_recording("a read-back, which would wait");
  copy(host, tensor, tensor.device() == on.device() ? &on : nullptr);
  if (tensor.device() != on.device()) on.after_wait();
}

double item(const Tensor& tensor, Stream* stream) {
  const uint64_t bits = item_bits(tensor, stream);
  return element_value(&bits, tensor.dtype());
}

int64_t integer_item(const Tensor& tensor, Stream* stream) {
  if (is_float(tensor.dtype())) {
    fail(Status::kDType, "the tensor is {}; read it with devmat_tensor_item()", tensor.dtype());
  }
  const uint64_t bits = item_bits(tensor, stream);
  return tensor.bytes() == 8 ? static_cast<int64_t>(bits) : static_cast<int64_t>(element_value(&bits, tensor.dtype()));
}

}  // namespace devmat::ops
