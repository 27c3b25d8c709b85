#pragma once

#include "backend/cpu/loops/attention.hpp"
#include "core/math/accumulator.hpp"
#include "core/math/exponentials.hpp"

// The innermost loops, over `count` neighbouring elements; `count` is positive. An output may be one of the inputs.
namespace devmat::cpu {

struct MapLoops {
  void (*unary)(UnaryOp op, void* to, const void* x, int64_t count);
  void (*binary)(BinaryOp op, void* to, const void* a, const void* b, int64_t count);
};

inline constexpr int64_t kFactors = 16;

template <class T>
struct FoldLoops {
  T (*fold)(Fold fold, const T* x, int64_t count);
  // Folds each of `count` columns into `folded`, which is not read if `fresh`.
  void (*fold_columns)(Fold fold, T* folded, bool fresh, const T* x, int64_t pitch, int64_t rows, int64_t count);
  // Folds each of `count` rows of `length` elements.
  void (*fold_rows)(Fold fold, T* folded, const T* x, int64_t pitch, int64_t length, int64_t count);
  // The product of each column of each of `count` squares of kFactors × kFactors elements, for a float type.
  void (*multiply_squares)(T* products, const T* x, int64_t count);
  // The sum of (x·scale)², for a float type.
  T (*scaled_squares)(const T* x, int64_t count, T scale);
  // The most elements that fold() sums accurately.
  int64_t longest;
};

// These add up the distances from a center, and their squares.
template <class T>
struct DeviationLoops {
  void (*row)(T* sum, T* squares, T center, const T* x, int64_t count);
  void (*columns)(T* sums, T* squares, const T* centers, const T* x, int64_t pitch, int64_t rows, int64_t count);
};

template <class Key>
struct SortLoops {
  // For at most `few` keys.
  void (*sort_few)(Key* keys, int64_t count);
  // For more. Moves the keys above the pivot to the end, and gives the number of the others.
  int64_t (*partition)(Key* keys, int64_t count, Key pivot);
  int64_t few;
};

template <class T>
struct SoftmaxLoops {
  void (*whole_row)(bool log, T* to, const T* x, int64_t count);
  // A row in parts: measure each, merge, then normalise each.
  Exponentials<T> (*measure)(const T* x, int64_t count);
  void (*normalise)(bool log, T* to, const T* x, int64_t count, Exponentials<T> row);
};

template <class T>
struct FloatLoops {
  MapLoops maps;
  FoldLoops<T> folds;
  DeviationLoops<T> deviations;
  SoftmaxLoops<T> softmax;
};

using Conversion = void (*)(void* to, const void* from, int64_t count);

// All that is compiled for each instruction set.
struct VectorLoops {
  FloatLoops<float> float32;
  FloatLoops<double> float64;
  SortLoops<int32_t> sort32;
  SortLoops<int64_t> sort64;
  decltype(MapLoops::binary) floor_division32;  // and the remainder, of int32
  decltype(MapLoops::binary) floor_division64;
  bool (*all_within)(const int64_t* x, int64_t count, int64_t least, int64_t greatest);
  // Elements [first, first + count) of an Arange of floats, before they are rounded to its dtype.
  void (*ramp)(double* to, int64_t first, int32_t count, double start, double step);
  void (*where[4])(void* const (&pointers)[4], int64_t count);  // by the logarithm of the item size
  Conversion from_float16;                                      // these four to and from float32
  Conversion to_float16;
  Conversion from_bfloat16;
  Conversion to_bfloat16;
  const AttentionLoops* attention;
};

namespace portable {
extern const VectorLoops kVectorLoops;
}
namespace avx2 {
extern const VectorLoops kVectorLoops;
}
namespace avx512 {
extern const VectorLoops kVectorLoops;
}

// Those of the active instruction set.
const VectorLoops& vector_loops();

template <class T>
const FloatLoops<T>& float_loops() {
  if constexpr (std::is_same_v<T, float>) {
    return vector_loops().float32;
  } else {
    return vector_loops().float64;
  }
}

// For float32, float64 or an integer dtype.
MapLoops map_loops(DType dtype);

// For a Work type.
template <class T>
FoldLoops<T> fold_loops();

// The bytes that are not 0.
int64_t count_true(const uint8_t* x, int64_t count);

// Between two different dtypes.
Conversion conversion(DType to, DType from);

}  // namespace devmat::cpu
