#include "core/borrowed_buffer.hpp"

#include <algorithm>

#include "core/stream.hpp"
#include "os/mutex.hpp"

namespace devmat {

// A release that waits for queued work does so in a list, which later calls poll: blocking would stall the caller,
// and a driver callback may not run code that calls CUDA.
struct BorrowedBuffer::Release {
  void (*function)(void*) = nullptr;
  void* context = nullptr;
  Uses uses;
  Release* next = nullptr;

  static constinit inline os::Mutex mutex;
  static constinit inline std::atomic<Release*> waiting{nullptr};

  bool ready() noexcept {
    return std::all_of(uses.begin(), uses.end(), [](Use& use) { return use.poll(); });
  }
};

BorrowedBuffer::BorrowedBuffer(Device device, void* data)
    : Buffer(device, data, !device.is_cpu()), release_(std::make_unique<Release>()) {}

void BorrowedBuffer::on_release(void (*function)(void*), void* context) noexcept {
  release_->function = function;
  release_->context = context;
}

BorrowedBuffer::~BorrowedBuffer() {
  if (release_->function == nullptr) return;
  release_->uses = std::move(uses_);
  if (release_->ready()) {
    release_->function(release_->context);
    return;
  }
  const os::Lock lock(Release::mutex);
  release_->next = Release::waiting.load(std::memory_order_relaxed);
  Release::waiting.store(release_.release(), std::memory_order_relaxed);
}

void BorrowedBuffer::run_finished_releases() noexcept {
  if (Release::waiting.load(std::memory_order_relaxed) == nullptr) return;
  Release* finished = nullptr;
  {
    const os::Lock lock(Release::mutex);
    Release* first = Release::waiting.load(std::memory_order_relaxed);
    for (Release** link = &first; *link != nullptr;) {
      Release* release = *link;
      if (release->ready()) {
        *link = std::exchange(release->next, finished);
        finished = release;
      } else {
        link = &release->next;
      }
    }
    Release::waiting.store(first, std::memory_order_relaxed);
  }
  while (finished != nullptr) {
    const std::unique_ptr<Release> release(std::exchange(finished, finished->next));
    release->function(release->context);
  }
}

}  // namespace devmat
