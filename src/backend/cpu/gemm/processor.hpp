#pragma once

#include "backend/cpu/gemm/product.hpp"
#include "os/mutex.hpp"

namespace devmat::cpu {

// What never changes, found once so that a tiny product does not pay for it.
struct Processor {
  Processor();

  Caches caches = find_caches();
  const Kernels* kernels[static_cast<int32_t>(DType::kBFloat16) + 1] = {};
};

inline constinit os::Lazy<Processor> lazy_processor;

inline const Kernels& active_kernels(DType input) { return *lazy_processor.get().kernels[static_cast<int32_t>(input)]; }

}  // namespace devmat::cpu
