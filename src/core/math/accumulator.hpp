#pragma once

#include "core/commands/reduce.hpp"
#include "core/math/convert.hpp"
#include "core/math/formulas.hpp"

// How reductions combine elements, on every device. A short block of them is folded in its own precision, which is
// fast, and blocks are merged as Accumulators, which keeps a long sum accurate.
namespace devmat {

enum class Fold : int32_t { kSum, kSquares, kProduct, kMin, kMax };

DEVMAT_HOST_DEVICE constexpr Fold fold_of(ReduceOp op) {
  if (op == ReduceOp::kMin || op == ReduceOp::kArgmin) return Fold::kMin;
  if (op == ReduceOp::kMax || op == ReduceOp::kArgmax) return Fold::kMax;
  if (op == ReduceOp::kProd) return Fold::kProduct;
  return op == ReduceOp::kNorm ? Fold::kSquares : Fold::kSum;
}

// Calls f with the fold as a std::integral_constant.
template <class F>
DEVMAT_HOST_DEVICE decltype(auto) visit_fold(Fold fold, F&& f) {
  switch (fold) {
    case Fold::kSum: return f(std::integral_constant<Fold, Fold::kSum>{});
    case Fold::kSquares: return f(std::integral_constant<Fold, Fold::kSquares>{});
    case Fold::kProduct: return f(std::integral_constant<Fold, Fold::kProduct>{});
    case Fold::kMin: return f(std::integral_constant<Fold, Fold::kMin>{});
    default: return f(std::integral_constant<Fold, Fold::kMax>{});
  }
}

// A fold is fold_pair() over the fold_term() of each element.
template <Fold kFold, class T>
DEVMAT_HOST_DEVICE T fold_term(T x) {
  return kFold == Fold::kSquares ? binary_formula<BinaryOp::kMultiply>(x, x) : x;
}

template <Fold kFold, class T>
DEVMAT_HOST_DEVICE T fold_pair(T a, T b) {
  constexpr BinaryOp kOp = kFold == Fold::kMin       ? BinaryOp::kMinimum
                           : kFold == Fold::kMax     ? BinaryOp::kMaximum
                           : kFold == Fold::kProduct ? BinaryOp::kMultiply
                                                     : BinaryOp::kAdd;
  return binary_formula<kOp>(a, b);
}

// The state of one sum, norm or extreme after some of its elements. T is a Work type.
template <class T>
struct Accumulator {
  static constexpr bool kFloat = std::is_floating_point_v<T>;
  using Value = std::conditional_t<kFloat, double, T>;

  // A sum of squares between 1/kSafe and kSafe has lost nothing. Any other is taken again, of elements that are
  // multiplied or divided by kScale.
  static constexpr double kSafe = sizeof(T) == 4 ? 0x1p100 : 0x1p800;
  static constexpr double kScale = sizeof(T) == 4 ? 0x1p90 : 0x1p600;

  Value value;
  double error;  // what rounding has dropped from a float64 sum
  int64_t tag;   // of an extreme: its index, or -1 for none. Of squares: the power of kScale, from -1 to 1

  static DEVMAT_HOST_DEVICE Accumulator none() { return {0, 0, -1}; }

  DEVMAT_HOST_DEVICE void merge(ReduceOp op, const Accumulator& other) {
    const Fold fold = fold_of(op);
    if (fold == Fold::kSum) {
      merge_sum(other);
    } else if (fold == Fold::kSquares) {
      merge_squares(other);
    } else if (other.tag >= 0 &&
               (tag < 0 || beats(fold, other.value, value) || (other.tag < tag && !beats(fold, value, other.value)))) {
      *this = other;
    }
  }

  // Takes in the fold of a block that starts at index `first`, after all earlier ones. Two things are asked for only if
  // they are needed: squares(scale), the block's sum of (element·scale)², and find(x), the place in it of the first
  // element that matches() x.
  template <class Squares, class Find>
  DEVMAT_HOST_DEVICE void add(ReduceOp op, T folded, int64_t first, const Squares& squares, const Find& find) {
    const Fold fold = fold_of(op);
    if (fold == Fold::kSum) {
      merge_sum({folded, 0, 0});
    } else if (fold == Fold::kSquares) {
      if constexpr (kFloat) {
        const int power = folded < T(1 / kSafe) ? -1 : folded > T(kSafe) ? 1 : 0;
        merge_squares({power == 0 ? folded : squares(power < 0 ? T(kScale) : T(1 / kScale)), 0, power});
      }
    } else if (tag < 0 || beats(fold, folded, value)) {
      *this = {folded, 0, gives_index(op) ? first + find(folded) : first};
    }
  }

  static DEVMAT_HOST_DEVICE bool matches(T element, T extreme) { return element == extreme || is_nan(element); }

  DEVMAT_HOST_DEVICE void store(const Reduce& reduce, int64_t offset) const {
    if (gives_index(reduce.op)) {
      static_cast<int64_t*>(reduce.results.data[1])[offset] = tag;
      return;
    }
    Value result = value;
    if constexpr (kFloat) {
      if (::fabs(error) > 0) result += error;  // not if it is NaN, as after an infinite term
      if (reduce.op == ReduceOp::kMean) result /= static_cast<double>(reduce.elements.size());
      if (reduce.op == ReduceOp::kNorm) result = ::sqrt(result) * (tag < 0 ? 1 / kScale : tag > 0 ? kScale : 1);
    }
    reduce.store(offset, result);
  }

 private:
  static DEVMAT_HOST_DEVICE bool beats(Fold fold, Value a, Value b) {
    return (fold == Fold::kMax ? a > b : a < b) || (is_nan(a) && !is_nan(b));
  }

  DEVMAT_HOST_DEVICE void merge_sum(const Accumulator& other) {
    const Value sum = fold_pair<Fold::kSum>(value, other.value);
    if constexpr (std::is_same_v<T, double>) {
      const double added = sum - value;  // Knuth's two-sum
      error += (value - (sum - added)) + (other.value - added) + other.error;
    }
    value = sum;
  }

  DEVMAT_HOST_DEVICE void merge_squares(Accumulator other) {
    if constexpr (kFloat) {
      for (; tag < other.tag; ++tag) value = value * (1 / kScale) * (1 / kScale);
      for (; other.tag < tag; ++other.tag) other.value = other.value * (1 / kScale) * (1 / kScale);
      value += other.value;
    }
  }
};

}  // namespace devmat
