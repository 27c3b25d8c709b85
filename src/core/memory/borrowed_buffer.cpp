#include "core/memory/borrowed_buffer.hpp"

#include <algorithm>
#include <iterator>

#include "core/error.hpp"
#include "core/streams/stream.hpp"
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
  static constinit inline thread_local Release* running = nullptr;

  // One release may free another buffer, and so on without bound. They run in turn, not within each other.
  static void run(std::unique_ptr<Release> release) noexcept {
    if (running != nullptr) {
      release->next = running->next;
      running->next = release.release();
      return;
    }
    for (release->next = nullptr; release != nullptr; release.reset(release->next)) {
      running = release.get();
      release->function(release->context);
    }
    running = nullptr;
  }

  bool ready() noexcept {
    return std::all_of(uses.begin(), uses.end(), [](Use& use) { return use.poll(); });
  }
};

BorrowedBuffer::BorrowedBuffer(Device device, void* data)
    : Buffer(device, data, device), release_(std::make_unique<Release>()) {}

void BorrowedBuffer::on_release(void (*function)(void*), void* context) noexcept {
  release_->function = function;
  release_->context = context;
}

BorrowedBuffer::~BorrowedBuffer() {
  if (release_->function == nullptr) return;
  release_->uses = std::move(uses_);
  if (release_->ready()) {
    Release::run(std::move(release_));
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
  while (finished != nullptr) Release::run(std::unique_ptr<Release>(std::exchange(finished, finished->next)));
}

void BorrowedBuffer::reclaim(size_t count) {
  if (Release::waiting.load(std::memory_order_relaxed) == nullptr) return;
  Uses unseen;
  {
    const os::Lock lock(Release::mutex);
    for (Release* release = Release::waiting.load(std::memory_order_relaxed); release != nullptr;
         release = release->next) {
      std::copy_if(release->uses.begin(), release->uses.end(), std::back_inserter(unseen),
                   [](const Use& use) { return use.device_wait != 0 && !use.known_done(); });
    }
  }
  try {
    for (size_t i = 0; unseen.size() >= count && i < unseen.size(); ++i) unseen[i].end();
  } catch (const Error&) {  // a device's failure is for its own calls to report
  }
  run_finished_releases();
}

}  // namespace devmat
