#pragma once

#include <cstdint>

// A thread's float mode: its rounding direction, its treatment of subnormals, and the exceptions that trap. All of
// devmat assumes IEEE 754's default. A new thread inherits its creator's mode, so ours have that one for good.
namespace devmat::os {

#if defined(__x86_64__)
inline bool has_default_float_mode() noexcept {
  constexpr uint32_t kExceptionFlags = 0x3F;
#ifdef _WIN32
  // Windows starts a thread's x87 unit at double precision, and MinGW's exp, log and pow count on the extended.
  uint16_t x87 = 0;
  asm volatile("fnstcw %0" : "=m"(x87));
  if (x87 != 0x37F) return false;
#endif
  return (__builtin_ia32_stmxcsr() & ~kExceptionFlags) == 0x1F80;
}
#elif defined(__aarch64__)
inline bool has_default_float_mode() noexcept {
  uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode == 0;
}
#else
bool has_default_float_mode() noexcept;
#endif

// Gives the thread the default mode while it lives. If the thread has that already, this costs one register read.
class DefaultFloatMode {
 public:
  DefaultFloatMode() noexcept { enter(); }
  ~DefaultFloatMode() { leave(); }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

  // Runs the host program's code in its own mode, which that code may change.
  template <class F>
  auto suspended(const F& f) {
    struct Pause {
      DefaultFloatMode& mode;
      ~Pause() { mode.enter(); }
    };
    leave();
    const Pause pause{*this};
    return f();
  }

 private:
  void enter() noexcept {
    replaced_ = !has_default_float_mode();
    if (replaced_) [[unlikely]] {
      callers_ = replace();
    }
  }
  void leave() const noexcept {
    if (replaced_) [[unlikely]] {
      restore(callers_);
    }
  }
  static uint64_t replace() noexcept;
  static void restore(uint64_t mode) noexcept;

  bool replaced_ = false;
  uint64_t callers_ = 0;
};

}  // namespace devmat::os
