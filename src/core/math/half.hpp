#pragma once

#include <cstdint>
#include <cstring>

#include "core/host_device.hpp"

namespace devmat {

template <class To, class From>
DEVMAT_HOST_DEVICE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

// IEEE binary16, for storage: arithmetic goes through float. The conversions round to nearest even, and have no
// branches so that loops over them vectorise.
struct Float16 {
  uint16_t bits;

  Float16() = default;

  DEVMAT_HOST_DEVICE explicit Float16(float value) {
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    const auto word = bit_cast<uint32_t>(value);
    const uint32_t magnitude = word & 0x7FFFFFFFU;
    // Adding 0.5 lines a subnormal result up with the low bits, and the addition does the rounding.
    const uint32_t subnormal = bit_cast<uint32_t>(bit_cast<float>(magnitude) + 0.5F) - 0x3F000000U;
    const uint32_t normal = (magnitude - 0x38000000U + 0xFFFU + ((magnitude >> 13) & 1U)) >> 13;
    const uint32_t special = magnitude > 0x7F800000U ? 0x7E00U : 0x7C00U;
    const uint32_t finite = magnitude < 0x38800000U ? subnormal : normal;
    bits = static_cast<uint16_t>(((word >> 16) & 0x8000U) | (magnitude >= 0x47800000U ? special : finite));
#endif
  }

  DEVMAT_HOST_DEVICE explicit operator float() const {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const uint32_t shifted = (bits & 0x7FFFU) << 13;
    const auto subnormal = bit_cast<uint32_t>(bit_cast<float>(shifted + 0x38800000U) - 0x1p-14F);
    const uint32_t normal = shifted + (shifted >= 0x0F800000U ? 0x70000000U : 0x38000000U);
    return bit_cast<float>(((bits & 0x8000U) << 16) | (shifted < 0x00800000U ? subnormal : normal));
#endif
  }
};

// The top half of a float, for storage.
struct BFloat16 {
  uint16_t bits;

  BFloat16() = default;

  DEVMAT_HOST_DEVICE explicit BFloat16(float value) {
    const auto word = bit_cast<uint32_t>(value);
    const bool nan = (word & 0x7FFFFFFFU) > 0x7F800000U;
    bits = static_cast<uint16_t>((nan ? word | 0x00400000U : word + 0x7FFFU + ((word >> 16) & 1U)) >> 16);
  }

  DEVMAT_HOST_DEVICE explicit operator float() const { return bit_cast<float>(static_cast<uint32_t>(bits) << 16); }
};

// Narrows to float so that a second rounding, to a half type, gives what one rounding of `value` would: an inexact
// result is made odd.
DEVMAT_HOST_DEVICE float narrow_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const auto back = static_cast<double>(nearest);
  if (back == value || value != value) return nearest;
  const bool overshot = value > 0 ? back > value : back < value;
  return bit_cast<float>((bit_cast<uint32_t>(nearest) - (overshot ? 1U : 0U)) | 1U);
}

// One byte, where any value but 0 is true: other people's memory and files may hold more than 0 and 1.
struct Bool {
  uint8_t byte;

  Bool() = default;
  DEVMAT_HOST_DEVICE explicit Bool(bool value) : byte(value ? 1 : 0) {}
  DEVMAT_HOST_DEVICE explicit operator bool() const { return byte != 0; }
};

}  // namespace devmat
