#pragma once

#include <cstdint>

#ifndef DEVMAT_INLINE  // emulated builds do without, and compile far faster
#define DEVMAT_INLINE inline __attribute__((always_inline))
#endif

namespace devmat::cpu {

inline constexpr int64_t kCacheLine = 64;

// Draws the next block's operands into L2, a few lines at a time, while a kernel works on this one.
// The hardware does not look that far ahead, and a burst of prefetches would stall the kernel.
class Prefetcher {
 public:
  // A kernel calls step() once in this many steps along K: a multiple of 16.
  DEVMAT_INLINE int64_t interval() const { return interval_; }

  // Queues `runs` runs of `bytes` bytes, `stride` bytes apart. There is room for one call for each of A, B and C.
  DEVMAT_INLINE void add(const char* start, int64_t bytes, int64_t runs, int64_t stride) {
    if (stride >= 0 && stride < bytes + kCacheLine) {
      bytes += (runs - 1) * stride;
      runs = 1;
    }
    regions_[count_++] = {reinterpret_cast<intptr_t>(start), bytes, runs, stride};
    lines_ += runs * (bytes / kCacheLine + 1);
  }

  // Spreads what is queued over this many tiles of this depth, a few lines at a time. False if nothing is.
  DEVMAT_INLINE bool spread_over(int64_t tiles, int64_t depth) {
    constexpr int64_t kBurst = 4;
    interval_ = 16;
    int64_t calls = (depth + 15) / 16;
    for (; interval_ < depth && 2 * lines_ <= kBurst * tiles * calls; calls = (calls + 1) / 2) interval_ *= 2;
    rate_ = lines_ / (tiles * calls) + 1;
    return lines_ > 0;
  }

  DEVMAT_INLINE void step() {
    intptr_t next = next_;
    for (int64_t i = rate_; i > 0; --i, next += kCacheLine) {
      if (next >= end_) [[unlikely]] {
        if (count_ == 0) {
          rate_ = 0;
          return;
        }
        Region& region = regions_[count_ - 1];
        next = region.start & -kCacheLine;
        end_ = region.start + region.bytes;
        region.start += region.stride;
        if (--region.runs == 0) --count_;
      }
      __builtin_prefetch(reinterpret_cast<const void*>(next), 0, 2);
    }
    next_ = next;
  }

 private:
  struct Region {
    intptr_t start;
    int64_t bytes;
    int64_t runs;
    int64_t stride;
  };

  intptr_t next_ = 0;
  intptr_t end_ = 0;
  int64_t interval_ = 0;
  int64_t rate_ = 0;
  int64_t lines_ = 0;
  int64_t count_ = 0;
  Region regions_[3];
};

}  // namespace devmat::cpu
