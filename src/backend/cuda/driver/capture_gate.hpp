#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace devmat::cuda {

// CUDA refuses to wait for a context while any of its streams is being captured, and spoils that capture. So the two
// take turns: any number of threads may do one, or the other. It is no os::Mutex, which must not be held for a wait.
class CaptureGate {
 public:
  enum Side : int32_t { kWait = 1, kCapture = -1 };

  CaptureGate(std::atomic<int32_t>& inside, Side side) noexcept : inside_(inside), side_(side) {
    for (int32_t seen = inside.load();; seen = inside.load()) {
      if (seen * side < 0) {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      } else if (inside.compare_exchange_weak(seen, seen + side)) {
        return;
      }
    }
  }
  ~CaptureGate() { inside_.fetch_sub(side_); }
  CaptureGate(const CaptureGate&) = delete;
  CaptureGate& operator=(const CaptureGate&) = delete;

 private:
  std::atomic<int32_t>& inside_;
  Side side_;
};

}  // namespace devmat::cuda
