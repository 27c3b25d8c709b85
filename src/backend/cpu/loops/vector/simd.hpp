#pragma once

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#include <limits>

#include "backend/cpu/gemm/templates/vectors.hpp"

// This folder is compiled once for each instruction set, on the compiler's own vector types, and so has internal
// linkage.
namespace devmat::cpu {
namespace {

#if defined(__AVX512F__)
inline constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
inline constexpr int kVectorBytes = 32;
#else
inline constexpr int kVectorBytes = 16;
#endif

template <class T>
using Vec = Vector<T, kVectorBytes / sizeof(T)>;

template <class V>
using ElementOf = std::remove_cvref_t<decltype(V{}[0])>;
template <class V>
using BitsOf = Vec<std::conditional_t<sizeof(ElementOf<V>) == 4, uint32_t, uint64_t>>;
template <class T>
constexpr int64_t kLanes = kVectorBytes / sizeof(T);

template <class T>
DEVMAT_INLINE Vec<T> splat(T value) {
  return value - Vec<T>{};
}

template <class T>
DEVMAT_INLINE Vec<T> load_vector(const T* from) {
  return load<Vec<T>>(reinterpret_cast<const char*>(from));
}

template <class T>
DEVMAT_INLINE void store_vector(T* to, Vec<T> v) {
  store(reinterpret_cast<char*>(to), v);
}

// The first `count` lanes from memory, and `rest` in the others; 0 <= count < kLanes.
template <class T>
DEVMAT_INLINE Vec<T> load_first(const T* from, int64_t count, T rest) {
#if defined(__AVX512F__)
  const unsigned mask = (1U << count) - 1;
  if constexpr (sizeof(T) == 4) {
    return _mm512_mask_loadu_ps(splat(rest), static_cast<__mmask16>(mask), from);
  } else {
    return _mm512_mask_loadu_pd(splat(rest), static_cast<__mmask8>(mask), from);
  }
#elif defined(__AVX2__)
  const auto mask = Vec<int32_t>{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<int32_t>(count * sizeof(T) / 4);
  const __m256 loaded = _mm256_maskload_ps(reinterpret_cast<const float*>(from), __m256i(mask));
  return Vec<T>(_mm256_blendv_ps(__m256(splat(rest)), loaded, __m256(mask)));
#else
  Vec<T> v = splat(rest);
  for (int i = 0; i < kLanes<T> - 1; ++i) {
    if (i < count) v[i] = from[i];
  }
  return v;
#endif
}

template <class T>
DEVMAT_INLINE void store_first(T* to, int64_t count, Vec<T> v) {
#if defined(__AVX512F__)
  _mm512_mask_storeu_ps(to, static_cast<__mmask16>((1U << (count * sizeof(T) / 4)) - 1), __m512(v));
#else
  // AVX2's masked stores are slow on many processors.
  char* out = reinterpret_cast<char*>(to);
  const int64_t bytes = count * sizeof(T);
  auto rest = Vector<double, 2>(shuffle<16 / sizeof(T)>(v, v, [](int i) { return i; }));
  if (kVectorBytes > 16 && (bytes & 16) != 0) {
    store(out, rest);
    rest = Vector<double, 2>(shuffle<16 / sizeof(T)>(v, v, [](int i) { return i + 16 / sizeof(T); }));
  }
  if ((bytes & 8) != 0) {
    store(out + (bytes & 16), rest[0]);
    rest[0] = rest[1];
  }
  if ((bytes & 4) != 0) store(out + (bytes & 24), Vector<float, 4>(rest)[0]);
#endif
}

// Vectors in one step of a loop. A polynomial is one long chain of dependent instructions, and a processor overlaps
// too few of those by itself.
inline constexpr int kAbreast = 4;

// to[i] = f(x[i]). The last few go through the same code, so that a value does not depend on its place.
template <class T, class F>
DEVMAT_INLINE void map_vectors(T* to, const T* x, int64_t count, const F& f) {
  int64_t i = 0;
  for (; i + kAbreast * kLanes<T> <= count; i += kAbreast * kLanes<T>) {
    Vec<T> results[kAbreast];
    DEVMAT_UNROLL
    for (int j = 0; j < kAbreast; ++j) results[j] = f(load_vector(x + i + j * kLanes<T>));
    DEVMAT_UNROLL
    for (int j = 0; j < kAbreast; ++j) store_vector(to + i + j * kLanes<T>, results[j]);
  }
  for (; i + kLanes<T> <= count; i += kLanes<T>) store_vector(to + i, f(load_vector(x + i)));
  if (i < count) store_first(to + i, count - i, f(load_first(x + i, count - i, T(1))));
}

// Combines all lanes with pair(a, b), which takes vectors of any width.
template <class V, class Pair>
DEVMAT_INLINE ElementOf<V> fold_lanes(V v, const Pair& pair) {
  if constexpr (sizeof(V) == 2 * sizeof(ElementOf<V>)) {
    return pair(v, __builtin_shufflevector(v, v, 1, 0))[0];
  } else if constexpr (sizeof(V) == 16) {
    v = pair(v, __builtin_shufflevector(v, v, 2, 3, 0, 1));
    return pair(v, __builtin_shufflevector(v, v, 1, 0, 3, 2))[0];
  } else {
    return fold_lanes(pair(half_of<0>(v), half_of<1>(v)), pair);
  }
}

}  // namespace
}  // namespace devmat::cpu
