#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace devmat {

// A bad value that only a kernel can see. The kernel skips it and notes it here; core/streams/fault_log.hpp reports it.
struct Fault {
  enum Kind : int32_t { kNone, kIndex, kLabel, kWeight, kRowWrite, kLength };

  int64_t value;
  int64_t limit;
  int32_t kind;
};

DEVMAT_HOST_DEVICE void note_fault(volatile Fault* fault, Fault::Kind kind, int64_t value, int64_t limit) {
  fault->value = value;
  fault->limit = limit;
#ifdef __CUDA_ARCH__
  __threadfence_system();  // the host may be looking, and goes by the kind
#endif
  fault->kind = kind;
}

[[noreturn]] void report(const Fault& fault);

}  // namespace devmat
