#pragma once

#include <algorithm>

#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {

// Vulkan does not say how many cores a device has. This many workgroups fill a large one.
inline constexpr int64_t kFillingGroups = 512;

// How kernels/teams.glsl shares out rows: `size` invocations take each of a row's `parts` spans.
struct Teams {
  static constexpr size_t kConstant = 5;
  // With the loops inside each step, six passes over this many stay within lavapipe's limit.
  static constexpr int64_t kMostEach = 1024;

  // `across` is whether neighbouring rows lie closer in memory than a row's elements do.
  Teams(int64_t row_count, int64_t row_length, bool across_rows)
      : rows(row_count), length(row_length), across(across_rows) {
    constexpr int64_t kLeastEach = 32;  // fewer elements do not pay for merging a team's results
    const auto power_of_two = [](int64_t n) { return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(n))); };
    // A few sizes, since each is a pipeline.
    size = length <= kLeastEach ? 1 : length <= kLeastEach * 64 ? 16 : kGroupSize;
    if (across && power_of_two(rows) >= 16) size = std::min<int64_t>(size, 16);
    const int64_t filling = std::min(kFillingGroups / divide_up(rows * size, kGroupSize), length / (size * kLeastEach));
    parts = std::max({int64_t{1}, filling, divide_up(length, size * kMostEach)});
    span = divide_up(divide_up(length, parts), size) * size;
  }

  int64_t groups() const { return divide_up(rows * size, kGroupSize) * parts; }

  // Adds TEAM_ARGUMENTS and then `more`, and runs the kernel.
  template <class... More>
  void run(Launch launch, More... more) const {
    launch.set_constants(kConstant, size);
    launch.add(rows, length, parts, span, across, more...).run(groups(), span / size * kGroupSize * 16);
  }

  int64_t rows;
  int64_t length;
  bool across;
  int64_t size;
  int64_t parts;
  int64_t span;
};

// For kernels/rows.glsl: rows of contiguous elements, with up to five reductions over each.
inline size_t shares_bytes(int64_t rows, int64_t length) {
  const int64_t parts = Teams(rows, length, false).parts;
  return parts > 1 ? rows * 5 * parts * sizeof(double) : 0;
}

inline void run_rows(const Job& job, const Launch& launch, int64_t rows, int64_t length, int32_t reductions) {
  const Teams teams(rows, length, false);
  if (teams.parts == 1) return teams.run(launch, -1, nullptr);
  for (int32_t phase = 0; phase <= reductions; ++phase) teams.run(launch, phase, job.resources.scratch.data());
}

}  // namespace devmat::vulkan
