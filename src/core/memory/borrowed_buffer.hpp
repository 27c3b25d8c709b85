#pragma once

#include <memory>

#include "core/memory/buffer.hpp"

namespace devmat {

// Someone else's memory.
class BorrowedBuffer final : public Buffer {
 public:
  BorrowedBuffer(Device device, void* data);
  ~BorrowedBuffer() override;

  // From now on, function(context) runs once the buffer is gone and its work has ended. Call it last, when nothing
  // else can fail.
  void on_release(void (*function)(void*), void* context) noexcept;

  // Runs the releases whose work has ended. It calls the user's code: hold no lock.
  static void run_finished_releases() noexcept;
  // The same, after waiting for their devices if at least `count` releases are held up by work that we cannot see.
  static void reclaim(size_t count);

  // How many exports and imports in a row the memory has come through. Each of those buffers holds the one before.
  int32_t round_trips = 0;

 private:
  struct Release;
  std::unique_ptr<Release> release_;  // made early, since a destructor cannot allocate
};

}  // namespace devmat
