#pragma once

#include "core/commands/reduce.hpp"
#include "core/math/formulas.hpp"

namespace devmat {

// The state of one product after some of its elements. T is a Work type. A float's exponent is kept apart, so that the
// order of the factors cannot make it overflow or underflow.
template <class T>
struct RunningProduct {
  static constexpr bool kFloat = std::is_floating_point_v<T>;
  using Value = std::conditional_t<kFloat, double, T>;

  Value value;
  int64_t exponent;

  static DEVMAT_HOST_DEVICE RunningProduct none() { return {1, 0}; }

  DEVMAT_HOST_DEVICE void multiply(Value factor) {
    const Value product = binary_formula<BinaryOp::kMultiply>(value, factor);
    if constexpr (kFloat) {
      const bool in_range = ::fabs(product) > 0x1p-1000 && ::fabs(product) < 0x1p1000;
      if (!in_range && value != 0 && factor != 0 && !is_nan(product)) {
        int first = 0;
        int second = 0;
        value = ::frexp(value, &first) * ::frexp(factor, &second);
        exponent += int64_t{first} + second;
        return;
      }
    }
    value = product;
  }

  DEVMAT_HOST_DEVICE void merge(ReduceOp /*op*/, const RunningProduct& other) {
    multiply(other.value);
    exponent += other.exponent;
  }

  DEVMAT_HOST_DEVICE void store(const Reduce& reduce, int64_t at) const {
    if constexpr (kFloat) {
      constexpr int64_t kBeyond = 4096;
      const auto power = static_cast<int>(exponent < -kBeyond ? -kBeyond : exponent > kBeyond ? kBeyond : exponent);
      reduce.store(at, power == 0 ? value : ::ldexp(value, power));
    } else {
      reduce.store(at, value);
    }
  }
};

}  // namespace devmat
