#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "core/collective.hpp"

namespace devmat::dist {

// The caller's way to reach other processes; include/devmat/group.h documents it.
struct Communicator {
  int32_t rank = 0;
  int32_t size = 1;
  void* context = nullptr;
  int32_t (*start_sum)(void*, void*, int32_t, int32_t) = nullptr;
  int32_t (*start_broadcast)(void*, void*, int32_t, int32_t) = nullptr;
  int32_t (*poll)(void*, int32_t*) = nullptr;
  const char* (*describe)(void*, int32_t) = nullptr;
  void (*release)(void*) = nullptr;
};

// Checked exchanges over a communicator, each within a timeout. After a failure, all are refused: the processes may be
// out of step. The callbacks see only memory of ours, since an exchange that was given up may go on writing.
class Link {
 public:
  Link(const Communicator& communicator, double timeout);
  ~Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  int32_t rank() const noexcept { return communicator_.rank; }
  int32_t size() const noexcept { return communicator_.size; }

  // Every process's values, in order. All pass the same number.
  std::vector<int64_t> gather(std::span<const int64_t> own);
  void broadcast(std::span<std::byte> bytes, int32_t root);
  // These two wait for the share's stream.
  void all_reduce(const Share& share);
  void broadcast(const Share& share, int32_t root);

  void cut() noexcept { cut_.store(true, std::memory_order_relaxed); }
  void require_whole() const;

 private:
  struct Staging {
    std::vector<std::byte> bytes;
    Staging* next = nullptr;
  };

  void* staging(size_t bytes);
  void sum_staged(int64_t count, DType dtype);
  void broadcast_staged(int64_t bytes, int32_t root);
  template <class Start>
  void exchange(const char* callback, Start&& start);
  void check(int32_t code, const char* callback) const;

  const Communicator communicator_;
  const double timeout_;
  std::unique_ptr<Staging> staging_ = std::make_unique<Staging>();
  bool unfinished_ = false;
  std::atomic<bool> cut_{false};
};

}  // namespace devmat::dist
