#pragma once

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/loops/vector/simd.hpp"

// The two steps of a quicksort of int32 or int64 keys.
namespace devmat::cpu {
namespace {

template <class Key>
constexpr int kSortLanes = (kVectorBytes < 32 ? kVectorBytes : 32) / sizeof(Key);
template <class Key>
using KeyVector = Vector<Key, kSortLanes<Key>>;

inline constexpr int kMostSortRegisters = 16;

// One step of a bitonic network: key i meets key i ^ kMask, and the one without bit kTop becomes the lesser. Key i is
// in lane i / kRegisters of register i % kRegisters, so that most steps need no shuffle.
template <int kMask, int kTop, class Keys, int kRegisters>
DEVMAT_INLINE void compare_exchange(Keys (&v)[kRegisters]) {
  constexpr int kCount = kLanesOf<Keys>;
  constexpr auto kPartner = [](int lane) { return lane ^ (kMask / kRegisters); };
  constexpr auto kSecondIfUpper = [](int lane) { return (lane & (kTop / kRegisters)) != 0 ? lane + kCount : lane; };
  DEVMAT_UNROLL
  for (int r = 0; r < kRegisters; ++r) {
    const int other = r ^ (kMask % kRegisters);
    if (other < r) continue;
    const Keys a = v[r];
    const Keys b = shuffle<kCount>(v[other], v[other], kPartner);
    const Keys low = a < b ? a : b;
    const Keys high = sizeof(a[0]) == 8 ? a ^ b ^ low : a < b ? b : a;  // AVX2 has no 64-bit maximum
    const Keys upper = shuffle<kCount>(high, low, kSecondIfUpper);
    v[other] = shuffle<kCount>(upper, upper, kPartner);
    v[r] = shuffle<kCount>(low, high, kSecondIfUpper);
  }
}

// Merges sorted runs of kRun keys, from the step with keys kApart apart, and goes on until one run is left.
template <int kRun, int kApart, class Keys, int kRegisters>
DEVMAT_INLINE void bitonic_merges(Keys (&v)[kRegisters]) {
  compare_exchange<kApart == kRun ? 2 * kRun - 1 : kApart, kApart>(v);
  if constexpr (kApart > 1) {
    bitonic_merges<kRun, kApart / 2>(v);
  } else if constexpr (2 * kRun < kRegisters * kLanesOf<Keys>) {
    bitonic_merges<2 * kRun, 2 * kRun>(v);
  }
}

template <class Key, int kRegisters = kMostSortRegisters>
void sort_few_loop(Key* keys, int64_t count) {
  using Keys = KeyVector<Key>;
  constexpr int kCount = kSortLanes<Key>;
  if constexpr (kRegisters > 2) {
    if (count <= kRegisters / 2 * kCount) return sort_few_loop<Key, kRegisters / 2>(keys, count);
  }
  constexpr Key kGreatest = std::numeric_limits<Key>::max();
  Keys padded[kRegisters];
  DEVMAT_UNROLL
  for (int r = 0; r < kRegisters; ++r) padded[r] = Keys{} + kGreatest;
  __builtin_memcpy(padded, keys, count * sizeof(Key));
  Keys v[kRegisters];
  DEVMAT_UNROLL
  for (int r = 0; r < kRegisters; ++r) v[r] = padded[r];
  bitonic_merges<1, 1>(v);
  zip_rounds<Keys, kRegisters, kCount>(v);
  DEVMAT_UNROLL
  for (int r = 0; r < kRegisters; ++r) padded[r] = v[r];
  __builtin_memcpy(keys, padded, count * sizeof(Key));
}

#if defined(__AVX2__)

// For each set of lanes, the order of 32-bit words that puts those lanes last.
template <int kCount>
struct PartitionOrders {
  alignas(32) int32_t words[1 << kCount][8] = {};

  consteval PartitionOrders() {
    for (int set = 0; set < 1 << kCount; ++set) {
      for (int step = 0, next = 0; step < 16; ++step) {
        if ((set >> (step % 8 * kCount / 8) & 1) == step / 8) words[set][next++] = step % 8;
      }
    }
  }
};

// In place: the keys at both ends are set aside, and each vector is written whole into the room at both ends, of which
// only the right lanes are kept. Reading from the side with less room keeps enough on each.
template <class Key>
int64_t partition_loop(Key* keys, int64_t count, Key pivot) {
  using Keys = KeyVector<Key>;
  constexpr int64_t kCount = kSortLanes<Key>;
  constexpr int64_t kStep = kAbreast * kCount;
  static constexpr PartitionOrders<kCount> kOrders;
  const auto read = [](const Key* from) { return load<Keys>(reinterpret_cast<const char*>(from)); };
  Key* low = keys;
  Key* high = keys + count;
  const auto write = [&](Keys v) __attribute__((always_inline)) {
    const unsigned above = kCount == 8 ? _mm256_movemask_ps(__m256(v > pivot)) : _mm256_movemask_pd(__m256d(v > pivot));
    const auto order = load<__m256i>(reinterpret_cast<const char*>(kOrders.words[above]));
    const __m256i ordered = _mm256_permutevar8x32_epi32(__m256i(v), order);
    store(reinterpret_cast<char*>(low), ordered);
    store(reinterpret_cast<char*>(high - kCount), ordered);
    const int64_t moved = __builtin_popcount(above);
    high -= moved;
    low += kCount - moved;
  };

  Key aside[3 * kStep];
  int64_t held = 2 * kStep + count % kStep;
  __builtin_memcpy(aside, high - kStep, kStep * sizeof(Key));
  __builtin_memcpy(aside + kStep, low, 2 * kStep * sizeof(Key));
  const Key* left = low + (held - kStep);
  const Key* right = high - kStep;
  while (left < right) {
    const bool from_left = left - low <= high - right;
    const Key* from = from_left ? left : right - kStep;
    left += from_left ? kStep : 0;
    right -= from_left ? 0 : kStep;
    Keys v[kAbreast];
    DEVMAT_UNROLL
    for (int i = 0; i < kAbreast; ++i) v[i] = read(from + i * kCount);
    DEVMAT_UNROLL
    for (int i = 0; i < kAbreast; ++i) write(v[i]);
  }
  while (held % kCount != 0) {
    const Key key = aside[--held];
    *low = high[-1] = key;
    low += key <= pivot;
    high -= key > pivot;
  }
  for (int64_t i = 0; i < held; i += kCount) write(read(aside + i));
  return low - keys;
}

#else

// Lomuto's, without a branch.
template <class Key>
int64_t partition_loop(Key* keys, int64_t count, Key pivot) {
  int64_t low = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Key key = keys[i];
    keys[i] = keys[low];
    keys[low] = key;
    low += key <= pivot;
  }
  return low;
}

#endif

template <class Key>
constexpr SortLoops<Key> kSortLoops = {sort_few_loop<Key>, partition_loop<Key>,
                                       int64_t{kMostSortRegisters} * kSortLanes<Key>};

}  // namespace
}  // namespace devmat::cpu
