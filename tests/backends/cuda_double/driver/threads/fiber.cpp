#include "driver/threads/fiber.hpp"

#include <sys/mman.h>

#include <cstdint>

namespace cuda_double {
namespace {

constexpr size_t kGuardBytes = 64 << 10;
constexpr size_t kStackBytes = 256 << 10;

std::byte* new_stack() {
  void* const mapping = mmap(nullptr, kGuardBytes + kStackBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  std::byte* const stack = static_cast<std::byte*>(mapping) + kGuardBytes;
  return mprotect(stack, kStackBytes, PROT_READ | PROT_WRITE) == 0 ? stack : nullptr;
}

}  // namespace

#ifdef __x86_64__

// swapcontext makes a system call on each switch, which would cost more than the kernels do.
extern "C" [[gnu::visibility("hidden")]] void cuda_double_switch_stack(void** save, void* load);
asm(R"(
  .pushsection .text
  .globl cuda_double_switch_stack
  .hidden cuda_double_switch_stack
  .type cuda_double_switch_stack, @function
cuda_double_switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");

bool Fiber::start(void (*entry)()) {
  if (stack_ == nullptr) stack_ = new_stack();
  if (stack_ == nullptr) return false;
  // The tops are staggered, or all fibers' frames would compete for the same cache sets.
  static size_t stagger = 0;
  stagger = (stagger + 320) % 4096;
  auto* const top = reinterpret_cast<uintptr_t*>(stack_ + kStackBytes - stagger);
  top[-1] = 0;  // where `entry` would return to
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
