#pragma once

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/streams/stream.hpp"
#include "os/mutex.hpp"

namespace devmat {

// Keeps freed blocks, with the work still pending on them, so that a steady loop neither calls the driver nor waits.
// A subclass supplies the memory. It is never destroyed.
class Allocator {
 public:
  struct Policy {
    Device device;
    Device owner;             // as Buffer::owner()
    size_t inline_below = 0;  // smaller requests go to malloc, which caches them better
    size_t most_cached = SIZE_MAX;
    size_t most_busy_bytes = 0;  // how much of one size may wait for other streams before it is reused behind them
  };

  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;

  // `stream` will use the memory first; null is the host.
  Ref<Buffer> allocate(size_t bytes, const Stream* stream);
  // Waits for the work on cached blocks, and gives them back.
  void empty_cache() {
    shrink_cache_to(0);
    trim();
  }
  // Bounds live plus cached bytes; 0 is no limit.
  void set_limit(size_t bytes);
  // How many more bytes the limit lets be live.
  size_t room() const noexcept {
    const size_t limit = limit_.load(std::memory_order_relaxed);
    return limit == 0 ? SIZE_MAX : limit - std::min(limit, live_.load(std::memory_order_relaxed));
  }
  void reset_statistics() noexcept;
  std::optional<int64_t> statistic(std::string_view key) const noexcept;

 protected:
  explicit Allocator(const Policy& policy) noexcept : policy_(policy) {}
  ~Allocator() = default;

  // Returns null when out of memory.
  virtual void* acquire(size_t bytes) = 0;
  virtual void give_back(void* data) noexcept = 0;
  // Ends empty_cache(): frees what else is kept for reuse.
  virtual void trim() {}
  // For the out-of-memory message.
  virtual std::string name() const = 0;
  virtual size_t capacity() const = 0;

 private:
  class CachedBuffer;
  class InlineBuffer;
  struct Block;
  using Blocks = std::list<Block>;
  using BySize = std::multimap<size_t, Blocks::iterator>;
  // List and map nodes move with the block, so that freeing never allocates.
  struct Block {
    void* data = nullptr;
    size_t bytes = 0;
    Uses uses;
    BySize::iterator position;  // while cached
    BySize::node_type node;     // while not
  };

  Blocks take_cached(size_t bytes, const Stream* stream);
  Blocks take_new(size_t bytes, size_t asked);
  void uncache(Blocks::iterator block, Blocks& into) noexcept;
  void cache(Blocks& blocks) noexcept;
  void recycle(Blocks& block) noexcept;
  void shrink_cache_to(size_t bytes);
  void reserve(size_t bytes, size_t asked);
  void raise_peak() noexcept;
  [[noreturn]] void out_of_memory(size_t asked, bool at_limit) const;

  const Policy policy_;
  std::atomic<size_t> live_{0};
  std::atomic<size_t> cached_{0};
  std::atomic<size_t> peak_{0};
  std::atomic<size_t> limit_{0};
  std::atomic<int64_t> acquisitions_{0};

  os::Mutex mutex_;
  Blocks idle_;  // oldest first
  BySize by_size_;
};

}  // namespace devmat
