#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

namespace devmat {

// One local device's part in a collective: a flat, contiguous tensor that is not empty, and a stream of its device.
struct Share {
  Tensor tensor;
  Stream* stream;
};

// Where a process's devices stand among those of all processes. Each device is a rank.
struct Ranks {
  int32_t first;  // of the first local device; the others follow
  int32_t size;
};

// A way to move data among ranks. Every process makes the same calls in the same order, from one thread at a time.
// Each call works in place, on one share for each local device, all of one size and dtype.
class Collective {
 public:
  virtual ~Collective() = default;

  // As devmat_group_transport() gives it.
  virtual const char* name() const noexcept = 0;
  // Sums float32, float64, int32 or int64. Every rank gets the same bits.
  virtual void all_reduce(std::span<const Share> shares) = 0;
  // Of uint8.
  virtual void broadcast(std::span<const Share> shares, int32_t root) = 0;
  // Gives up what is waiting for other ranks. Any thread may call it at any time.
  virtual void abort() noexcept = 0;
};

// A vendor's library of collectives between its GPUs. It is never destroyed.
class CollectiveLibrary {
 public:
  // Processes can work together only if theirs are equal. Above 0.
  virtual int32_t version() const noexcept = 0;
  // The bytes by which ranks find each other. One process makes them, and passes them to the others.
  virtual std::vector<std::byte> new_address() = 0;
  virtual size_t address_size() const noexcept = 0;
  // Waits for all ranks. The cards have been started.
  virtual std::unique_ptr<Collective> connect(std::span<Backend* const> cards, Ranks ranks,
                                              std::span<const std::byte> address, double timeout) = 0;

 protected:
  ~CollectiveLibrary() = default;
};

// Paces a loop that polls for other ranks, and ends it after `timeout` seconds.
class Patience {
 public:
  explicit Patience(double timeout) noexcept : timeout_(timeout) {}

  bool spent() const noexcept { return waited() > timeout_; }
  // A library may move data only while it is polled, so sleep only once the others are clearly late.
  void pause() const noexcept {
    if (waited() < 0.01) return std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }

 private:
  using Clock = std::chrono::steady_clock;

  double waited() const noexcept { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  double timeout_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace devmat
