#include "dist/link.hpp"

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "ops/copy.hpp"

namespace devmat::dist {
namespace {

// Bounds the staging memory, and keeps counts within MPI's int.
constexpr int64_t kChunk = 4 << 20;

// Joining takes memory for each process, so a wild size must not be believed.
constexpr int32_t kMaxProcesses = 1 << 20;

template <class Visit>
void for_each_chunk(const Tensor& tensor, Visit&& visit) {
  for (int64_t first = 0; first < tensor.bytes(); first += kChunk) {
    visit(tensor.byte_range(first, std::min(kChunk, tensor.bytes() - first)));
  }
}

}  // namespace

Link::Link(const Communicator& communicator, double timeout) : communicator_(communicator), timeout_(timeout) {
  if (size() < 1 || rank() < 0 || rank() >= size()) {
    fail(Status::kInvalidArgument,
         "the communicator has rank {} and size {}, but needs 0 <= rank < size; with MPI, call MPI_Init() first and "
         "pass a communicator that this process is in",
         rank(), size());
  }
  if (size() > kMaxProcesses) {
    fail(Status::kInvalidArgument, "the communicator has size {}, but a group has at most {} processes", size(),
         kMaxProcesses);
  }
  if (size() > 1 && (communicator.start_sum == nullptr || communicator.start_broadcast == nullptr)) {
    fail(Status::kInvalidArgument, "the communicator's {} is NULL",
         communicator.start_sum == nullptr ? "start_sum" : "start_broadcast");
  }
}

Link::~Link() {
  if (!unfinished_) return;
  // MPI cannot cancel a collective, so its memory must outlive us. The list shows leak checkers that this is meant.
  static constinit std::atomic<Staging*> abandoned{nullptr};
  Staging* kept = staging_.release();
  kept->next = abandoned.exchange(kept);
}

void Link::require_whole() const {
  if (cut_.load(std::memory_order_relaxed)) {
    fail(Status::kCommunication, "the group has failed or was aborted, and its ranks may be out of step; release it");
  }
}

void* Link::staging(size_t bytes) {
  require_whole();
  if (staging_->bytes.size() < bytes) staging_->bytes.resize(bytes);
  return staging_->bytes.data();
}

void Link::check(int32_t code, const char* callback) const {
  if (code == 0) return;
  const char* text = communicator_.describe != nullptr ? communicator_.describe(communicator_.context, code) : nullptr;
  fail(Status::kCommunication, "the communicator's {} gave {}{} in process {} of {}; release the group, or end the job",
       callback, code, text != nullptr ? format(" ({})", quote(text)) : "", rank(), size());
}

template <class Start>
void Link::exchange(const char* callback, Start&& start) {
  try {
    const Patience patience(timeout_);
    check(start(), callback);
    unfinished_ = communicator_.poll != nullptr;
    while (unfinished_) {
      const bool last_chance = patience.spent();
      int32_t done = 0;
      check(communicator_.poll(communicator_.context, &done), "poll");
      unfinished_ = done == 0;
      if (!unfinished_) break;
      require_whole();
      if (last_chance) {
        fail(Status::kCommunication,
             "process {} of {} timed out after {} s of waiting for the others: one has failed, is slow, or makes other "
             "calls; end the job (MPI_Abort), or raise the group's timeout",
             rank(), size(), timeout_);
      }
      patience.pause();
    }
  } catch (...) {
    cut();
    throw;
  }
}

void Link::sum_staged(int64_t count, DType dtype) {
  exchange("start_sum", [&] {
    return communicator_.start_sum(communicator_.context, staging_->bytes.data(), static_cast<int32_t>(count),
                                   static_cast<int32_t>(dtype));
  });
}

void Link::broadcast_staged(int64_t bytes, int32_t root) {
  exchange("start_broadcast", [&] {
    return communicator_.start_broadcast(communicator_.context, staging_->bytes.data(), static_cast<int32_t>(bytes),
                                         root);
  });
}

// A sum in which each process fills its own slots, so that a communicator needs no third callback.
std::vector<int64_t> Link::gather(std::span<const int64_t> own) {
  std::vector<int64_t> all(own.size() * size());
  std::copy(own.begin(), own.end(), all.data() + own.size() * rank());
  if (size() == 1) return all;
  const size_t bytes = all.size() * sizeof(int64_t);
  void* staged = memcpy(staging(bytes), all.data(), bytes);
  sum_staged(std::ssize(all), DType::kInt64);
  memcpy(all.data(), staged, bytes);
  return all;
}

void Link::broadcast(std::span<std::byte> bytes, int32_t root) {
  if (size() == 1) return;
  void* staged = memcpy(staging(bytes.size()), bytes.data(), bytes.size());
  broadcast_staged(std::ssize(bytes), root);
  memcpy(bytes.data(), staged, bytes.size());
}

void Link::all_reduce(const Share& share) {
  const DType dtype = share.tensor.dtype();
  for_each_chunk(share.tensor, [&](const Tensor& chunk) {
    void* staged = staging(chunk.bytes());
    ops::to_host(chunk, staged, chunk.bytes(), share.stream);
    sum_staged(chunk.bytes() / item_size(dtype), dtype);
    ops::copy_from_host(chunk, staged, chunk.bytes(), share.stream);
  });
}

void Link::broadcast(const Share& share, int32_t root) {
  for_each_chunk(share.tensor, [&](const Tensor& chunk) {
    void* staged = staging(chunk.bytes());
    if (root == rank()) ops::to_host(chunk, staged, chunk.bytes(), share.stream);
    broadcast_staged(chunk.bytes(), root);
    if (root != rank()) ops::copy_from_host(chunk, staged, chunk.bytes(), share.stream);
  });
}

}  // namespace devmat::dist
