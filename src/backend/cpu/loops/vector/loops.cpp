#include "backend/cpu/loops/plain.hpp"
#include "backend/cpu/loops/vector/periodic.hpp"
#include "backend/cpu/loops/vector/softmax.hpp"
#include "backend/cpu/loops/vector/sort.hpp"

namespace devmat::cpu {
namespace {

template <class T>
void unary_loop(UnaryOp op, void* to, const void* x, int64_t count) {
  visit_op(op, [=](auto which) {
    constexpr UnaryOp kOp = decltype(which)::value;
    if constexpr (takes_integers(kOp) || kOp == UnaryOp::kSqrt) {
      plain_unary<kOp, T>(to, x, count);
    } else if constexpr (kOp == UnaryOp::kSin || kOp == UnaryOp::kCos) {
      sine_loop<kOp>(static_cast<T*>(to), static_cast<const T*>(x), count);
    } else {
      map_vectors(
          static_cast<T*>(to), static_cast<const T*>(x), count,
          [](Vec<T> v) __attribute__((always_inline)) { return unary_formula<kOp, VectorMath<T>>(v); });
    }
  });
}

template <class T>
void float_binary_loop(BinaryOp op, void* to, const void* a, const void* b, int64_t count) {
  if (!is_floor_division(op)) return binary_loop<T>(op, to, a, b, count);
  const auto loop = op == BinaryOp::kRemainder ? floored_division_loop<BinaryOp::kRemainder, T>
                                               : floored_division_loop<BinaryOp::kFloorDivide, T>;
  loop(static_cast<T*>(to), static_cast<const T*>(a), static_cast<const T*>(b), count);
}

template <class Word>
void where_loop(void* const (&pointers)[4], int64_t count) {
  auto* to = static_cast<std::byte*>(pointers[0]);
  const auto* condition = static_cast<const uint8_t*>(pointers[1]);
  const auto* a = static_cast<const std::byte*>(pointers[2]);
  const auto* b = static_cast<const std::byte*>(pointers[3]);
  for (int64_t i = 0; i < count; ++i) {
    Word yes;
    Word no;
    __builtin_memcpy(&yes, a + i * sizeof(Word), sizeof(Word));
    __builtin_memcpy(&no, b + i * sizeof(Word), sizeof(Word));
    const Word chosen = condition[i] != 0 ? yes : no;
    __builtin_memcpy(to + i * sizeof(Word), &chosen, sizeof(Word));
  }
}

template <class T>
void integer_division_loop(BinaryOp op, void* to, const void* a, const void* b, int64_t count) {
  const auto loop = op == BinaryOp::kRemainder ? integer_floored_division_loop<BinaryOp::kRemainder, T>
                                               : integer_floored_division_loop<BinaryOp::kFloorDivide, T>;
  loop(static_cast<T*>(to), static_cast<const T*>(a), static_cast<const T*>(b), count);
}

bool all_within_loop(const int64_t* x, int64_t count, int64_t low, int64_t high) {
  uint64_t signs = 0;  // of the distances from both ends
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) signs |= (wrapping(x[i]) - low) | (high - wrapping(x[i]));
  return signs >> 63 == 0;
}

void ramp_loop(double* to, int64_t first, int32_t count, double start, double step) {
  for (int32_t i = 0; i < count; ++i) to[i] = fused(static_cast<double>(first) + i, step, start);
}

// Compilers do not find the instructions for these two.
void from_float16(void* to, const void* from, int64_t count) {
  int64_t i = 0;
#if defined(__F16C__)
  for (; i + 8 <= count; i += 8) {
    _mm256_storeu_ps(static_cast<float*>(to) + i,
                     _mm256_cvtph_ps(_mm_loadu_si128(static_cast<const __m128i_u*>(from) + i / 8)));
  }
#endif
  convert_loop<float, Float16>(static_cast<float*>(to) + i, static_cast<const Float16*>(from) + i, count - i);
}

void to_float16(void* to, const void* from, int64_t count) {
  int64_t i = 0;
#if defined(__F16C__)
  for (; i + 8 <= count; i += 8) {
    _mm_storeu_si128(static_cast<__m128i_u*>(to) + i / 8,
                     _mm256_cvtps_ph(_mm256_loadu_ps(static_cast<const float*>(from) + i), _MM_FROUND_TO_NEAREST_INT));
  }
#endif
  convert_loop<Float16, float>(static_cast<Float16*>(to) + i, static_cast<const float*>(from) + i, count - i);
}

template <class T>
constexpr FloatLoops<T> kFloatLoops = {{unary_loop<T>, float_binary_loop<T>},
                                       {fold_loop<T>, fold_columns_loop<T>, fold_rows_loop<T>, multiply_squares_loop<T>,
                                        scaled_squares_loop<T>, kLongestFold<T>},
                                       {row_deviations_loop<T>, column_deviations_loop<T>},
                                       {whole_row_loop<T>, measure_loop<T>, normalise_loop<T>}};

}  // namespace

constinit const VectorLoops DEVMAT_ISA::kVectorLoops = {
    kFloatLoops<float>,
    kFloatLoops<double>,
    kSortLoops<int32_t>,
    kSortLoops<int64_t>,
    integer_division_loop<int32_t>,
    integer_division_loop<int64_t>,
    all_within_loop,
    ramp_loop,
    {where_loop<uint8_t>, where_loop<uint16_t>, where_loop<uint32_t>, where_loop<uint64_t>},
    from_float16,
    to_float16,
    convert_loop<float, BFloat16>,
    convert_loop<BFloat16, float>,
    &kAttentionLoops};

}  // namespace devmat::cpu
