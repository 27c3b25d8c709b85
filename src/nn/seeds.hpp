#pragma once

#include <cstdint>

namespace devmat::nn {

// Number `index` of the SplitMix64 sequence that starts from `seed`. Checkpoints resume exactly only while this, and
// what is derived with it, stay as they are.
constexpr uint64_t derive(uint64_t seed, uint64_t index) noexcept {
  uint64_t z = seed + (index + 1) * 0x9E3779B97F4A7C15U;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
  return z ^ (z >> 31);
}

}  // namespace devmat::nn
