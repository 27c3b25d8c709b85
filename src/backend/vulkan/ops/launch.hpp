#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "backend/vulkan/ops/execute.hpp"

namespace devmat::vulkan {

inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

inline Variant variant_for(DType dtype) {
  return dtype == DType::kFloat64 ? Variant::kFloat64 : is_float(dtype) ? Variant::kFloat32 : Variant::kInteger;
}

inline constexpr int64_t kTotalBytes = 16;  // of a running sum in kernels/formulas.glsl

// For work that one invocation does in order: both a chunk and the list of chunks are then short loops.
inline int64_t chunk_length(int64_t length) {
  return std::max<int64_t>(256, static_cast<int64_t>(std::sqrt(static_cast<double>(length))));
}

inline int64_t work_size(DType dtype) { return variant_for(dtype) == Variant::kFloat32 ? 4 : 8; }

// A kernel with its arguments, as kernels/common.glsl lays them out.
class Launch {
 public:
  // A dtype among the constants stands for itself if it is a float type, and else for 0.
  template <class... Constants>
  Launch(const Job& job, std::string_view shader, Variant variant, Constants... constants)
      : card_(job.card), kernel_{shader, variant, {constant(constants)...}} {}

  // Loops come before any other argument. Of several operands, one that is null stays null.
  template <int N>
  Launch& loop(const Loop<N>& walk, const std::array<int32_t, size_t{N}>& item_sizes) {
    constexpr int kOperands = 4;
    for (int i = 0; i < kOperands; ++i) add(i < N ? walk.data[i] : nullptr);
    for (int32_t d = 0; d < kMaxDims; ++d) {
      for (int i = 0; i < kOperands; ++i)
        add(i < N && d < walk.ndim && (walk.data[i] != nullptr || N == 1) ? walk.strides[i][d] * item_sizes[i] : 0);
    }
    for (int32_t d = 0; d < kMaxDims; ++d) add(d < walk.ndim ? walk.shape[d] : 1);
    return add(walk.ndim, walk.size(), 0, 0);
  }

  // A double arrives in the kernel's own precision.
  template <class... Values>
  Launch& add(Values... values) {
    ((words_.at(count_++) = word(values)), ...);
    return *this;
  }

  // Where the kernel notes a bad value, and as what.
  Launch& fault(const Job& job, Fault::Kind kind) {
    return add(job.resources.fault != nullptr ? card_.on_host(job.resources.fault).address : 0, kind);
  }

  template <class... Constants>
  Launch& set_constants(size_t first, Constants... constants) {
    ((kernel_.constants.at(first++) = constant(constants)), ...);
    return *this;
  }

  // `cost` is about how many operations a workgroup does.
  void run(int64_t groups, int64_t cost) const {
    card_.queue().dispatch(kernel_, {words_.data(), count_}, groups, cost);
  }
  // For a kernel whose every invocation takes one item.
  void run_each(int64_t items, int64_t cost_each) const {
    run(divide_up(items, kGroupSize), std::min<int64_t>(items, kGroupSize) * cost_each);
  }
  // For a kernel that is a FOR_EACH.
  void run_over(int64_t items, int64_t cost_each = 8) const {
    constexpr int64_t kPerGroup = int64_t{4} * kGroupSize;
    run(divide_up(items, kPerGroup), std::min(items, kPerGroup) * cost_each);
  }

 private:
  template <class Value>
  static int32_t constant(Value value) {
    if constexpr (std::is_same_v<Value, DType>) {
      if (!is_float(value)) return 0;
    }
    return static_cast<int32_t>(value);
  }

  template <class Value>
  uint64_t word(Value value) const {
    if constexpr (std::is_pointer_v<Value> || std::is_null_pointer_v<Value>) {
      return reinterpret_cast<uintptr_t>(value);
    } else if constexpr (std::is_same_v<Value, double>) {
      if (kernel_.variant == Variant::kFloat64) return std::bit_cast<uint64_t>(value);
      return std::bit_cast<uint32_t>(static_cast<float>(value));
    } else {
      return static_cast<uint64_t>(value);
    }
  }

  Card& card_;
  Kernel kernel_;
  std::array<uint64_t, Queue::kMostArgumentBytes / sizeof(uint64_t)> words_{};
  size_t count_ = 0;
};

}  // namespace devmat::vulkan
