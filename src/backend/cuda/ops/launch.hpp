#pragma once

#include "backend/cuda/kernels/operations.hpp"
#include "backend/cuda/ops/execute.hpp"

// The name of the kernel `family` for a dtype, as DEVMAT_WORK_TYPES in kernels/groups.cuh forms it.
#define DEVMAT_KERNEL_FOR(family, dtype) \
  ::devmat::cuda::kernel_for(dtype, family "_float32", family "_float64", family "_int64", family "_uint64")

// The same for a kernel that is compiled for each of the four float dtypes.
#define DEVMAT_FLOAT_KERNEL_FOR(family, dtype)        \
  ((dtype) == DType::kFloat16    ? family "_float16"  \
   : (dtype) == DType::kBFloat16 ? family "_bfloat16" \
   : (dtype) == DType::kFloat32  ? family "_float32"  \
                                 : family "_float64")

namespace devmat::cuda {

inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

inline const char* kernel_for(DType dtype, const char* float32, const char* float64, const char* int64,
                              const char* uint64) {
  switch (work_dtype(dtype)) {
    case DType::kFloat32: return float32;
    case DType::kFloat64: return float64;
    case DType::kInt64: return int64;
    default: return uint64;
  }
}

// A grid-stride kernel whose threads take one of `items` at a time.
template <class Argument>
void launch_over(CudaStream& stream, const char* kernel, int64_t items, const Argument& argument) {
  stream.launch(kernel, stream.blocks_for(items, kOperationThreads), kOperationThreads, argument);
}

}  // namespace devmat::cuda
