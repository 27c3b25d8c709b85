#pragma once

#include <cstdint>
#include <utility>

#include "backend/cpu/gemm/kernels.hpp"

#define DEVMAT_UNROLL _Pragma("GCC unroll 32")

// Everything in this folder is compiled once for each instruction set, and so has internal linkage.
namespace devmat::cpu {
namespace {

template <class T, int kCount>
struct VectorType {
  typedef T Type __attribute__((vector_size(kCount * sizeof(T))));  // NOLINT(modernize-use-using): GCC drops it there
};
template <class T, int kCount>
using Vector = typename VectorType<T, kCount>::Type;

template <class Vec>
constexpr int kLanesOf = sizeof(Vec) / sizeof(Vec{}[0]);

template <class T>
DEVMAT_INLINE T load(const char* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof(value));
  return value;
}

template <class T>
DEVMAT_INLINE void store(char* to, T value) {
  __builtin_memcpy(to, &value, sizeof(value));
}

DEVMAT_INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

// Hides the history of a pointer or a stride from the optimiser, which would otherwise give every row of a tile its own
// register and run out of them.
template <class T>
DEVMAT_INLINE void keep_in_register(T& value) {
  asm("" : "+r"(value));
}

// The same object. The optimiser then reads its fields where they are used, rather than early and into registers that
// it must spill.
template <class T>
DEVMAT_INLINE const T& opaque(const T& object) {
  const T* address = &object;
  asm volatile("" : "+r"(address));
  return *address;
}

// The vector whose lane i is lane index(i) of a followed by b.
template <int kCount, class Vec, class Index>
DEVMAT_INLINE auto shuffle(Vec a, Vec b, Index /*index*/) {
  return [&]<int... kI>(std::integer_sequence<int, kI...>) __attribute__((always_inline)) {
    return __builtin_shufflevector(a, b, Index{}(kI)...);
  }
  (std::make_integer_sequence<int, kCount>{});
}

template <class Vec>
DEVMAT_INLINE auto join(Vec low, Vec high) {
  return shuffle<2 * kLanesOf<Vec>>(low, high, [](int i) { return i; });
}

template <int kWhich, class Vec>
DEVMAT_INLINE auto half_of(Vec v) {
  return shuffle<kLanesOf<Vec> / 2>(v, v, [](int i) { return i + kWhich * kLanesOf<Vec> / 2; });
}

// Within each group of kGroup lanes, interleaves the first (0) or second (1) halves of a and b.
template <int kGroup, int kWhich, class Vec>
DEVMAT_INLINE Vec zip(Vec a, Vec b) {
  return shuffle<kLanesOf<Vec>>(
      a, b, [](int i) { return i / kGroup * kGroup + kWhich * kGroup / 2 + i % kGroup / 2 + i % 2 * kLanesOf<Vec>; });
}

// Transposes the square that each group of kGroup lanes makes across the vectors, in log2(kGroup) perfect shuffles.
// With another kWidth, it is a rectangle of that many lanes.
template <class Vec, int kGroup, int kWidth = kGroup>
DEVMAT_INLINE void zip_rounds(Vec (&v)[kGroup]) {
  DEVMAT_UNROLL
  for (int done = 1; done < kGroup; done *= 2) {
    Vec zipped[kGroup];
    DEVMAT_UNROLL
    for (int i = 0; i < kGroup / 2; ++i) {
      zipped[2 * i] = zip<kWidth, 0>(v[i], v[i + kGroup / 2]);
      zipped[2 * i + 1] = zip<kWidth, 1>(v[i], v[i + kGroup / 2]);
    }
    DEVMAT_UNROLL
    for (int i = 0; i < kGroup; ++i) v[i] = zipped[i];
  }
}

// The vector operations that kernels are written in, on the compiler's own vector types. An instruction set derives
// from this, replaces what it can do better, and names its table from tuning.hpp as kTuning.
template <class Value, int kVectorBytes>
struct Vectors {
  using T = Value;
  static constexpr int kBytes = kVectorBytes;
  static constexpr int kLanes = kBytes / sizeof(T);
  using Vec = Vector<T, kLanes>;
  using Piece = Vector<T, 16 / sizeof(T)>;
  using Words = Vector<uint32_t, kLanes>;
  using Halves = Vector<uint16_t, kLanes>;

  // Whether each value of A and B is two bfloat16 that are neighbours along K.
  static constexpr bool kPairs = false;
  // Whether part of a vector costs no more to load and store than the whole.
  static constexpr bool kHasMasks = false;

  static DEVMAT_INLINE Vec splat(T value) { return value - Vec{}; }
  static DEVMAT_INLINE Vec multiply_add(Vec a, Vec b, Vec c) { return a * b + c; }
  // The same for a tile that fills the registers. Left alone, compilers reorder its multiply-adds, load their operands
  // again for each, and then spill sums.
  static DEVMAT_INLINE void add_in_place(Vec& sum, Vec a, Vec b) { sum += a * b; }
  // Keeps a loaded vector in a register, where a compiler might load it anew for each use.
  static DEVMAT_INLINE void hold(Vec& /*v*/) {}

  // The first `count` values of a vector, 0 < count < kLanes. They are moved as two pieces that may overlap, because
  // AVX2's masked moves are slow on many processors. So only store_part() knows which lane holds which value.
  using Part = int64_t;
  static DEVMAT_INLINE Part part(int64_t count) { return count * sizeof(T); }

  static DEVMAT_INLINE Vec load_part(const char* from, Part bytes) {
    Piece low = {};
    Piece high = {};
    if (kBytes > 16 && bytes >= 16) {
      low = load<Piece>(from);
      high = load<Piece>(from + bytes - 16);
    } else if (sizeof(T) == 4 && bytes >= 8) {
      low = Piece(Vector<double, 2>{load<double>(from), load<double>(from + bytes - 8)});
    } else {
      low = Piece{load<T>(from)};
    }
    if constexpr (kBytes > 16) {
      return join(low, high);
    } else {
      return low;
    }
  }

  static DEVMAT_INLINE void store_part(char* to, Vec v, Part bytes) {
    const Piece low = shuffle<kLanesOf<Piece>>(v, v, [](int i) { return i; });
    if (kBytes > 16 && bytes >= 16) {
      store(to, low);
      store(to + bytes - 16, half_of<1>(v));
    } else if (sizeof(T) == 4 && bytes >= 8) {
      store(to, Vector<double, 2>(low)[0]);
      store(to + bytes - 8, Vector<double, 2>(low)[1]);
    } else {
      store(to, low[0]);
    }
  }

  static DEVMAT_INLINE Words extend(Halves bits) { return __builtin_convertvector(bits, Words); }

  static DEVMAT_INLINE Vec from_float16(Halves bits) {
    Vec v = {};
    for (int i = 0; i < kLanes; ++i) v[i] = static_cast<float>(bit_cast<Float16>(uint16_t{bits[i]}));
    return v;
  }

  static DEVMAT_INLINE Halves to_float16(Vec v) {
    Halves bits = {};
    for (int i = 0; i < kLanes; ++i) bits[i] = Float16(v[i]).bits;
    return bits;
  }
};

// A vector of values from the bits of as many elements of type In.
template <class V, class In, class Bits>
DEVMAT_INLINE typename V::Vec widen(Bits bits) {
  if constexpr (std::is_same_v<In, Float16>) {
    return V::from_float16(bits);
  } else if constexpr (std::is_same_v<In, BFloat16>) {
    return typename V::Vec(V::extend(bits) << 16);
  } else {
    return bits;
  }
}

// The reverse, rounding to nearest even.
template <class V, class Out>
DEVMAT_INLINE auto narrow(typename V::Vec v) {
  if constexpr (std::is_same_v<Out, Float16>) {
    return V::to_float16(v);
  } else if constexpr (std::is_same_v<Out, BFloat16>) {
    const auto word = typename V::Words(v);
    const auto rounded = v != v ? word | 0x00400000U : word + 0x7FFFU + ((word >> 16) & 1U);  // NOLINT: finds NaN
    return __builtin_convertvector(rounded >> 16, typename V::Halves);
  } else {
    return v;
  }
}

// kCount elements as they lie in memory.
template <class Element, int kCount>
using Raw = Vector<std::conditional_t<kIsHalf<Element>, uint16_t, Element>, kCount>;

}  // namespace
}  // namespace devmat::cpu
