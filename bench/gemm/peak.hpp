#pragma once

#include <cstdint>

namespace bench {

// The float32 GFLOP/s of nothing but the widest fused multiply-adds, on this many threads at once; 0 on a processor
// that this does not know.
double fma_peak(int32_t threads);

}  // namespace bench
