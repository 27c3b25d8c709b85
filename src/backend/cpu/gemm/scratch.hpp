#pragma once

#include <cstddef>

namespace devmat::cpu {

// Working memory for one call, on huge pages. It goes back to a shared free list afterwards, so that a steady loop maps
// nothing, and a program keeps no more blocks than it has had calls running at once.
class Scratch {
 public:
  // Small amounts live in the object itself. Fails if there is no memory.
  explicit Scratch(size_t bytes) : data_(bytes <= sizeof(small_) ? small_ : borrow(bytes)) {}
  ~Scratch() {
    if (data_ != small_) give_back(data_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  // Aligned to a cache line.
  char* data() const { return data_; }

  // Gives the blocks that no call is using back to the system.
  static void empty_cache() noexcept;

 private:
  static char* borrow(size_t bytes);
  static void give_back(char* data) noexcept;

  char* data_;
  alignas(64) char small_[8 << 10];
};

}  // namespace devmat::cpu
