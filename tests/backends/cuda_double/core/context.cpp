#include "core/context.hpp"

#include "core/system.hpp"

#include <cstdlib>

#include "control.hpp"
#include "core/handles.hpp"

namespace cuda_double {
namespace {

constexpr int kMaxDepth = 64;

Phase current_phase = Phase::kNotStarted;
Context contexts[kMaxGpus];
int context_count = 0;
thread_local Context* stack[kMaxDepth];
thread_local int depth = 0;

void shut_down() {
  const Lock lock("exit");
  if (current_phase == Phase::kRunning) current_phase = Phase::kShutDown;
}

}  // namespace

uintptr_t next_handle() {
  static uintptr_t last = 0x1000;
  return last += 16;
}

Phase phase() { return current_phase; }

void start_driver() {
  if (current_phase == Phase::kRunning) return;
  if (current_phase == Phase::kForked) refuse(CUDA_ERROR_NOT_INITIALIZED);
  if (current_phase == Phase::kShutDown) refuse(CUDA_ERROR_DEINITIALIZED);
  if (const int64_t code = number_setting("INIT_ERROR", 0)) refuse(static_cast<CUresult>(code));
  const std::vector<Card> cards = visible_cards();
  if (cards.empty()) refuse(CUDA_ERROR_NO_DEVICE);
  std::bitset<kMaxGpus> seen;
  for (const Card card : cards) {
    if (seen[card.number]) refuse(CUDA_ERROR_INVALID_DEVICE);
    seen.set(card.number);
  }
  for (const Card card : cards) {
    contexts[context_count].device = context_count;
    contexts[context_count++].card = card;
  }
  on_fork_in_child([] { current_phase = Phase::kForked; });
  atexit(shut_down);
  current_phase = Phase::kRunning;
}

void check_running() {
  require(current_phase != Phase::kNotStarted, CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded");
  require(current_phase != Phase::kForked, CUDA_ERROR_NOT_INITIALIZED, "the process was forked after cuInit");
  if (current_phase == Phase::kShutDown) refuse(CUDA_ERROR_DEINITIALIZED);
}

int device_count() { return context_count; }

Context& context_of_device(CUdevice device) {
  if (device < 0 || device >= context_count) refuse(CUDA_ERROR_INVALID_DEVICE);
  return contexts[device];
}

Context& context_of_handle(CUcontext handle) {
  for (Context& context : contexts) {
    if (context.handle() == handle && context.references > 0) return context;
  }
  violation(CUDA_ERROR_INVALID_CONTEXT, "the context is not a retained one");
}

void push_context(Context& context) {
  require(depth < kMaxDepth, CUDA_ERROR_INVALID_CONTEXT, "contexts are pushed and never popped");
  stack[depth++] = &context;
}

Context& pop_context() {
  require(depth > 0, CUDA_ERROR_INVALID_CONTEXT, "no context was pushed");
  return *stack[--depth];
}

Context* top_context() { return depth > 0 ? stack[depth - 1] : nullptr; }

Context& current_context() {
  require(depth > 0, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  require(top_context()->references > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED, "the current context was released");
  return *top_context();
}

int current_device() { return depth > 0 ? top_context()->device : kNoDevice; }

void set_fault(int device, CUresult code) { contexts[device].fault = code; }

extern "C" void cuda_double_fault(int device, int code) {
  const Lock lock(__func__);
  if (device >= 0 && device < kMaxGpus) contexts[device].coming_fault = static_cast<CUresult>(code);
}

}  // namespace cuda_double
