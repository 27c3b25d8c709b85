#pragma once

// Marks a function that both the CPU loops and the CUDA kernels call. It is always inlined: a shared copy could come
// from a file compiled for an instruction set that this processor lacks.
#ifdef __CUDACC__
#define DEVMAT_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define DEVMAT_HOST_DEVICE inline __attribute__((always_inline))
#endif
