#pragma once

#include "backend/cpu/loops/loops.hpp"

// Loops that the compiler vectorises well by itself. They are compiled for several instruction sets, and so have
// internal linkage.
namespace devmat::cpu {
namespace {

template <class To, class From>
void convert_loop(void* to, const void* from, int64_t count) {
  To* __restrict out = static_cast<To*>(to);
  const From* __restrict in = static_cast<const From*>(from);
  for (int64_t i = 0; i < count; ++i) out[i] = convert<To>(in[i]);
}

template <UnaryOp kOp, class T>
void plain_unary(void* to, const void* x, int64_t count) {
  auto* out = static_cast<std::conditional_t<is_predicate(kOp), uint8_t, T>*>(to);
  for (int64_t i = 0; i < count; ++i) out[i] = unary_formula<kOp>(static_cast<const T*>(x)[i]);
}

template <class T>
void binary_loop(BinaryOp op, void* to, const void* a, const void* b, int64_t count) {
  visit_op(op, [=](auto which) {
    constexpr BinaryOp kOp = decltype(which)::value;
    if constexpr (is_defined<T>(kOp)) {
      auto* out = static_cast<std::conditional_t<is_comparison(kOp), uint8_t, T>*>(to);
      const T* left = static_cast<const T*>(a);
      const T* right = static_cast<const T*>(b);
      for (int64_t i = 0, end = count; i < end; ++i) out[i] = binary_formula<kOp>(left[i], right[i]);
    }
  });
}

// Four rows at a time, so that `folded` is loaded and stored less often.
template <class T>
void fold_columns_loop(Fold fold, T* __restrict folded, bool fresh, const T* x, int64_t pitch, int64_t rows,
                       int64_t count) {
  visit_fold(fold, [=](auto which) {
    constexpr Fold kFold = decltype(which)::value;
    const auto term = [=](int64_t row, int64_t i) { return fold_term<kFold>(x[row * pitch + i]); };
    const auto pair = [](T a, T b) { return fold_pair<kFold>(a, b); };
    int64_t row = fresh ? 1 : 0;
    if (fresh) {
      for (int64_t i = 0; i < count; ++i) folded[i] = term(0, i);
    }
    for (; row + 4 <= rows; row += 4) {
      for (int64_t i = 0; i < count; ++i) {
        folded[i] =
            pair(folded[i], pair(pair(term(row, i), term(row + 1, i)), pair(term(row + 2, i), term(row + 3, i))));
      }
    }
    for (; row < rows; ++row) {
      for (int64_t i = 0; i < count; ++i) folded[i] = pair(folded[i], term(row, i));
    }
  });
}

template <class T>
T plain_fold(Fold fold, const T* x, int64_t count) {
  return visit_fold(fold, [=](auto which) {
    constexpr Fold kFold = decltype(which)::value;
    T folded = fold_term<kFold>(x[0]);
    for (int64_t i = 1; i < count; ++i) folded = fold_pair<kFold>(folded, fold_term<kFold>(x[i]));
    return folded;
  });
}

template <class T>
void plain_fold_rows(Fold fold, T* folded, const T* x, int64_t pitch, int64_t length, int64_t count) {
  for (int64_t i = 0; i < count; ++i) folded[i] = plain_fold(fold, x + i * pitch, length);
}

template <class T>
void column_deviations_loop(T* __restrict sums, T* __restrict squares, const T* centers, const T* x, int64_t pitch,
                            int64_t rows, int64_t count) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0; i < count; ++i) {
      const T distance = x[row * pitch + i] - centers[i];
      sums[i] += distance;
      squares[i] += distance * distance;
    }
  }
}

}  // namespace
}  // namespace devmat::cpu
