#include "runtime/transfer.hpp"

#include <algorithm>
#include <optional>

#include "core/memory/allocator.hpp"
#include "runtime/registry.hpp"
#include "runtime/streams.hpp"

namespace devmat::runtime {
namespace {

// Pageable memory goes through pinned chunks of our own. The driver would stage it too, but it may block, and does
// not promise when it has finished with the caller's memory.
constexpr int64_t kChunk = 4 << 20;

Tensor chunk_of(const Tensor& tensor, int64_t first) {
  return tensor.byte_range(first, std::min(kChunk, tensor.bytes() - first));
}

Tensor staging_for(const Tensor& chunk, Stream& stream, const Stream* first_user) {
  return {stream.backend().pinned_allocator().allocate(chunk.bytes(), first_user), DType::kUInt8, chunk.shape()};
}

void copy_on_host(const Tensor& to, const Tensor& from) {
  stream_for(Device::cpu(), nullptr).submit(Copy{make_loop(to, from), 1}, {to.write(), from.read()});
}

Backend* gpu_of(const Tensor& tensor) { return tensor.device().is_gpu() ? &backend(tensor.device()) : nullptr; }

void queue_transfer(const Tensor& to, const Tensor& from, Stream& stream) {
  stream.submit(Transfer{to.data(), from.data(), static_cast<size_t>(to.bytes()), gpu_of(to), gpu_of(from)},
                {to.write(), from.read()});
}

// The host empties one chunk while the device fills the next.
template <class Read>
void download(const Tensor& from, Stream& stream, const Read& read) {
  std::optional<Tensor> arriving;
  for (int64_t first = 0; first < from.bytes() + kChunk; first += kChunk) {
    std::optional<Tensor> next;
    if (first < from.bytes()) {
      const Tensor chunk = chunk_of(from, first);
      next = staging_for(chunk, stream, &stream);
      queue_transfer(*next, chunk, stream);
    }
    if (arriving) read(*arriving, first - kChunk);
    arriving = std::move(next);
  }
  stream.after_wait();
}

}  // namespace

void upload(const Tensor& to, Stream& stream, const std::function<void(const Tensor&, int64_t)>& write) {
  for (int64_t first = 0; first < to.bytes(); first += kChunk) {
    const Tensor chunk = chunk_of(to, first);
    const Tensor staging = staging_for(chunk, stream, nullptr);
    staging.buffer().wait_for_host(Mode::kWrite);
    write(staging, first);
    queue_transfer(chunk, staging, stream);
  }
}

void transfer(const Tensor& to, const Tensor& from, Stream& stream) {
  if (reaches(stream, to) && reaches(stream, from)) return queue_transfer(to, from, stream);
  if (from.device().is_cpu()) {
    return upload(to, stream, [&](const Tensor& chunk, int64_t first) { copy_on_host(chunk, chunk_of(from, first)); });
  }
  // To the host, or through it to a GPU that is no peer.
  Stream& source = to.device().is_cpu() ? stream : stream_for(from.device(), nullptr);
  download(from, source, [&](const Tensor& chunk, int64_t first) {
    if (to.device().is_cpu()) return copy_on_host(chunk_of(to, first), chunk);
    upload(chunk_of(to, first), stream, [&](const Tensor& staging, int64_t) { copy_on_host(staging, chunk); });
  });
}

}  // namespace devmat::runtime
