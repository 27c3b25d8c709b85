#include "os/float_mode.hpp"

#include <cfenv>

namespace devmat::os {

#if defined(__x86_64__)
// The registers themselves, since fesetenv() takes longer than a small product. The C library's conversions of text
// round as the x87 unit does, so its control word goes along in the upper half.
uint64_t DefaultFloatMode::replace() noexcept {
  uint16_t x87 = 0;
  asm volatile("fnstcw %0" : "=m"(x87));
  const uint64_t callers = uint64_t{x87} << 32 | __builtin_ia32_stmxcsr();
  restore(uint64_t{0x37F} << 32 | 0x1F80);
  return callers;
}

void DefaultFloatMode::restore(uint64_t mode) noexcept {
  __builtin_ia32_ldmxcsr(static_cast<uint32_t>(mode));
  const auto wanted = static_cast<uint16_t>(mode >> 32);
  uint16_t x87 = 0;
  asm volatile("fnstcw %0" : "=m"(x87));
  // An x87 flag that is still set would trap once it is unmasked.
  if (x87 != wanted) asm volatile("fnclex; fldcw %0" : : "m"(wanted));
}
#elif defined(__aarch64__)
uint64_t DefaultFloatMode::replace() noexcept {
  uint64_t callers = 0;
  asm volatile("mrs %0, fpcr" : "=r"(callers));
  restore(0);
  return callers;
}

void DefaultFloatMode::restore(uint64_t mode) noexcept { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
// Standard C reaches only the rounding direction.
bool has_default_float_mode() noexcept { return std::fegetround() == FE_TONEAREST; }

uint64_t DefaultFloatMode::replace() noexcept {
  const int callers = std::fegetround();
  std::fesetround(FE_TONEAREST);
  return callers;
}

void DefaultFloatMode::restore(uint64_t mode) noexcept { std::fesetround(static_cast<int>(mode)); }
#endif

}  // namespace devmat::os
