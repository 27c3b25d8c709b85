#pragma once

#include <algorithm>

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/ops/stage.hpp"
#include "core/commands/attention.hpp"

namespace devmat::cpu::attention {

inline constexpr float kHidden = -std::numeric_limits<float>::infinity();

inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

// In floats: a whole number of cache lines, and so of vectors.
inline int64_t padded(int64_t size) { return divide_up(size, 16) * 16; }

// Deals out a thread's scratch memory. With none, it only counts.
class Arena {
 public:
  explicit Arena(float* memory) noexcept : memory_(memory) {}

  float* take(int64_t count) noexcept {
    used_ += padded(count);
    return memory_ != nullptr ? memory_ + used_ - padded(count) : nullptr;
  }
  int64_t used() const noexcept { return used_; }

 private:
  float* memory_;
  int64_t used_ = 0;
};

// Neighbouring keys or values, as float32.
struct Block {
  const float* data;
  int64_t pitch;
};

// One head of keys and values, and the rows that attend to it.
class Group {
 public:
  Group(const Attention& command, int64_t index) : command_(command) {
    command.groups.locate(index, at_);
    length_ = command.length(at_);
  }

  int64_t length() const noexcept { return length_; }
  int64_t reach(int64_t row) const noexcept { return command_.reach(row, length_); }
  int64_t mask_offset(int64_t row) const noexcept {
    return at_[Attention::kMask] + command_.offset(command_.mask, row);
  }

  // Not yet scaled. `buffer` may be used.
  const float* query(int64_t row, float* buffer) const {
    return dense(line(Attention::kQuery, command_.dtype, command_.offset(command_.query, row)), command_.size, buffer);
  }
  void write(int64_t row, const float* result) const {
    const Line to = line(Attention::kOutput, command_.dtype, command_.offset(command_.output, row));
    if (to.dtype == DType::kFloat32)
      return void(std::copy_n(result, command_.value_size, static_cast<float*>(to.data)));
    stage_out(to, command_.value_size, DType::kFloat32, result);
  }

  // Each row is followed by zeros up to a whole vector. `buffer` has room for padded rows. With `reused`, rows that lie
  // apart are brought together, since their stride may alias in the cache.
  Block keys(int64_t first, int64_t count, bool reused, float* buffer) const {
    return block(Attention::kKey, command_.key_stride, command_.size, first, count, reused, buffer);
  }
  Block values(int64_t first, int64_t count, bool reused, float* buffer) const {
    return block(Attention::kValue, command_.value_stride, command_.value_size, first, count, reused, buffer);
  }

 private:
  Line line(Attention::Operand operand, DType dtype, int64_t offset) const {
    return Line{command_.groups.data[operand], dtype, 1}.offset(at_[operand] + offset);
  }
  Block block(Attention::Operand operand, int64_t stride, int64_t size, int64_t first, int64_t count, bool reused,
              float* buffer) const;

  const Attention& command_;
  Attention::Offsets at_;
  int64_t length_;
};

}  // namespace devmat::cpu::attention
