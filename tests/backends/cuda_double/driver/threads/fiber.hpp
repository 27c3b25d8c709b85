#pragma once

#include <cstddef>

#ifndef __x86_64__
#include <ucontext.h>
#endif

namespace cuda_double {

// A stack, and the place where it stopped. One that was never started stands for the thread's own stack.
class Fiber {
 public:
  // The next switch to this fiber calls `entry`, which must not return. False if there is no memory for the stack.
  bool start(void (*entry)());

  // Stops here, and goes on where `other` stopped.
  void switch_to(Fiber& other);

 private:
  std::byte* stack_ = nullptr;
#ifdef __x86_64__
  void* stack_pointer_ = nullptr;
#else
  ucontext_t context_{};
#endif
};

}  // namespace cuda_double
