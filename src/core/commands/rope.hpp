#pragma once

#include "core/commands/loop.hpp"
#include "core/math/convert.hpp"
#include "core/math/formulas.hpp"

namespace devmat {

// Turns each pair of a row by its position times its frequency. Rows have stride 1 and are not empty. The input either
// is the output, element for element, or does not overlap it.
struct Rope {
  Loop<3> positions;     // the output, the input and the positions, over the dimensions along which those differ
  Loop<2> heads;         // the output and the input, over the other dimensions, which share their angles
  const float* factors;  // what each frequency is divided by; or null
  int64_t pairs;
  double base;
  DType dtype;
  DType position_dtype;
  bool interleaved;  // pair i is elements 2i and 2i + 1, not i and i + pairs

  DEVMAT_HOST_DEVICE int64_t position_at(int64_t offset) const {
    return integer_at(positions.data[2], position_dtype, offset);
  }
  // In float64: at position 100,000, an angle in float32 would be off by 0.004.
  DEVMAT_HOST_DEVICE double frequency(int64_t pair) const {
    const double plain = LibraryMath::pow(base, -static_cast<double>(pair) / static_cast<double>(pairs));
    return factors != nullptr ? plain / factors[pair] : plain;
  }

  template <class T>
  static DEVMAT_HOST_DEVICE void turn(T* to, const T* x, int64_t first, int64_t second, Compute<T> cosine,
                                      Compute<T> sine) {
    const auto a = static_cast<Compute<T>>(x[first]);
    const auto b = static_cast<Compute<T>>(x[second]);
    to[first] = static_cast<T>(a * cosine - b * sine);
    to[second] = static_cast<T>(b * cosine + a * sine);
  }
};

}  // namespace devmat
