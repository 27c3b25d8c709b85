#include "driver/threads/fiber.hpp"

#include <cstdint>

#include "core/system.hpp"

namespace cuda_double {
namespace {

constexpr size_t kGuardBytes = 64 << 10;
constexpr size_t kStackBytes = 256 << 10;

std::byte* new_stack() {
  std::byte* const mapping = map_guarded(kStackBytes, kGuardBytes);
  return mapping != nullptr ? mapping + kGuardBytes : nullptr;
}

}  // namespace

#ifdef __x86_64__

// swapcontext makes a system call on each switch, which would cost more than the kernels do.
// With this convention the compiler saves Windows' further registers around the call.
extern "C" [[gnu::sysv_abi]] void cuda_double_switch_stack(void** save, void* load);
asm(R"(
  .text
  .globl cuda_double_switch_stack
cuda_double_switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
)");

bool Fiber::start(void (*entry)()) {
  if (stack_ == nullptr) stack_ = new_stack();
  if (stack_ == nullptr) return false;
  // The tops are staggered, or all fibers' frames would compete for the same cache sets.
  static size_t stagger = 0;
  stagger = (stagger + 320) % 4096;
  auto* const top =
      reinterpret_cast<uintptr_t*>(stack_ + kStackBytes - stagger) - 4;  // Windows lets `entry` use these;
  top[-1] = 0;                                                           // where `entry` would return to
  top[-2] = reinterpret_cast<uintptr_t>(entry);
  stack_pointer_ = top - 8;  // below it, six registers
  return true;
}

void Fiber::switch_to(Fiber& other) { cuda_double_switch_stack(&stack_pointer_, other.stack_pointer_); }

#else

bool Fiber::start(void (*entry)()) {
  if (stack_ == nullptr && (stack_ = new_stack()) == nullptr) return false;
  getcontext(&context_);
  context_.uc_stack.ss_sp = stack_;
  context_.uc_stack.ss_size = kStackBytes;
  makecontext(&context_, entry, 0);
  return true;
}

void Fiber::switch_to(Fiber& other) { swapcontext(&context_, &other.context_); }

#endif

}  // namespace cuda_double
