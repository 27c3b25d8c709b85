#include "backend/cpu/loops/plain.hpp"
#include "backend/cpu/loops/vector/softmax.hpp"

namespace devmat::cpu {
namespace {

template <class T>
void unary_loop(UnaryOp op, void* to, const void* x, int64_t count) {
  visit_op(op, [=](auto which) {
    constexpr UnaryOp kOp = decltype(which)::value;
    if constexpr (takes_integers(kOp) || kOp == UnaryOp::kSqrt) {
      plain_unary<kOp, T>(to, x, count);
    } else {
      map_vectors(
          static_cast<T*>(to), static_cast<const T*>(x), count,
          [](Vec<T> v) __attribute__((always_inline)) { return unary_formula<kOp, VectorMath<T>>(v); });
    }
  });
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
constexpr FloatLoops<T> kFloatLoops = {{unary_loop<T>, binary_loop<T>},
                                       {fold_loop<T>, fold_columns_loop<T>, scaled_squares_loop<T>, kLongestFold<T>},
                                       {whole_row_loop<T>, measure_loop<T>, normalise_loop<T>}};

}  // namespace

constinit const VectorLoops DEVMAT_ISA::kVectorLoops = {
    kFloatLoops<float>, kFloatLoops<double>,           from_float16,
    to_float16,         convert_loop<float, BFloat16>, convert_loop<BFloat16, float>,
    &kAttentionLoops};

}  // namespace devmat::cpu
