#pragma once

#include <cstdint>

// The few instructions that the thread pool needs from each architecture.
//
// A thread's float mode is its rounding direction and its treatment of subnormals. Workers adopt their caller's, so
// that a result does not depend on which thread computed it.
namespace devmat::cpu {

#if defined(__x86_64__)
inline void spin_pause() { __builtin_ia32_pause(); }

inline uint64_t float_mode() {
  constexpr uint32_t kExceptionFlags = 0x3F;
  return __builtin_ia32_stmxcsr() & ~kExceptionFlags;
}

inline void set_float_mode(uint64_t mode) {
  if (mode != float_mode()) __builtin_ia32_ldmxcsr(static_cast<uint32_t>(mode));
}
#elif defined(__aarch64__)
inline void spin_pause() { asm volatile("isb"); }

inline uint64_t float_mode() {
  uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}

inline void set_float_mode(uint64_t mode) {
  if (mode != float_mode()) asm volatile("msr fpcr, %0" : : "r"(mode));
}
#else
inline void spin_pause() {}
inline uint64_t float_mode() { return 0; }
inline void set_float_mode(uint64_t) {}
#endif

}  // namespace devmat::cpu
