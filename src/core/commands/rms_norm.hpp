#pragma once

#include "core/commands/fused.hpp"

namespace devmat {

// 1 / sqrt(mean(term(i)²) + epsilon), in at most two of the team's sums.
template <class Value, class Team, class Term>
DEVMAT_HOST_DEVICE Value inverse_root_mean_square(int64_t width, double epsilon, const Team& team, const Term& term) {
  constexpr auto kFar = static_cast<Value>(sizeof(Value) == sizeof(float) ? 0x1p90 : 0x1p600);
  const auto mean_square = [&](Value factor) {
    const Value sum = team.sum(width, [&](int64_t i) {
      const Value scaled = term(i) * factor;
      return scaled * scaled;
    });
    return sum / static_cast<Value>(width) + static_cast<Value>(epsilon) * factor * factor;
  };
  const Value plain = mean_square(1);
  if (!(plain > kFar || plain < 1 / kFar)) return 1 / LibraryMath::sqrt(plain);
  // The squares may have left the type's range.
  const Value factor = plain > 1 ? 1 / kFar : kFar;
  return factor / LibraryMath::sqrt(mean_square(factor));
}

struct RmsNorm {
  void* output;
  const void* input;
  const void* weight;
  int64_t rows;
  int64_t width;
  double epsilon;
  DType dtype;

  template <class T, class Team>
  DEVMAT_HOST_DEVICE void run(int64_t row, const Team& team) const {
    using Value = Compute<T>;
    const T* x = static_cast<const T*>(input) + row * width;
    T* y = static_cast<T*>(output) + row * width;
    const T* gain = static_cast<const T*>(weight);
    const auto value = [&](int64_t i) { return static_cast<Value>(x[i]); };
    const auto scale = inverse_root_mean_square<Value>(width, epsilon, team, value);
    team.each(width, [&](int64_t i) { y[i] = static_cast<T>(value(i) * scale * static_cast<Value>(gain[i])); });
  }
};

}  // namespace devmat
