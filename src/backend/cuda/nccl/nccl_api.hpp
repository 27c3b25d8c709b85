#pragma once

#include <cuda.h>

#include <climits>
#include <cstddef>

// The part of NCCL that we call. The CUDA toolkit has no nccl.h, so it is declared here; tests/dist compares the two.
// X(name, result, parameters)
#define DEVMAT_NCCL_SYMBOLS(X)                                                   \
  X(ncclGetVersion, int, (int*))                                                 \
  X(ncclGetErrorString, const char*, (int))                                      \
  X(ncclGetUniqueId, int, (UniqueId*))                                           \
  X(ncclCommInitRankConfig, int, (Comm**, int, UniqueId, int, Config*))          \
  X(ncclCommGetAsyncError, int, (Comm*, int*))                                   \
  X(ncclCommFinalize, int, (Comm*))                                              \
  X(ncclCommDestroy, int, (Comm*))                                               \
  X(ncclCommAbort, int, (Comm*))                                                 \
  X(ncclGroupStart, int, ())                                                     \
  X(ncclGroupEnd, int, ())                                                       \
  X(ncclAllReduce, int, (const void*, void*, size_t, int, int, Comm*, CUstream)) \
  X(ncclBroadcast, int, (const void*, void*, size_t, int, int, Comm*, CUstream))

// X(name, value)
#define DEVMAT_NCCL_CONSTANTS(X) \
  X(ncclSuccess, 0)              \
  X(ncclInProgress, 7)           \
  X(ncclSum, 0)                  \
  X(ncclUint8, 1)                \
  X(ncclInt32, 2)                \
  X(ncclInt64, 4)                \
  X(ncclFloat32, 7)              \
  X(ncclFloat64, 8)

namespace devmat::cuda::nccl {

#define DEVMAT_X(name, value) inline constexpr int name = value;
DEVMAT_NCCL_CONSTANTS(DEVMAT_X)
#undef DEVMAT_X

// 2.14 brought non-blocking communicators, the only ones that can be aborted safely.
inline constexpr int kOldestVersion = 21400;

struct Comm;

struct UniqueId {
  char bytes[128];
};

// As 2.14 has it. Later versions go by `size` and `version`, and use their defaults for the fields that they added.
struct Config {
  size_t size = sizeof(Config);
  unsigned magic = 0xcafebeef;
  unsigned version = kOldestVersion;
  int blocking = 0;
  int unset = INT_MIN;  // padding in 2.14, and a field later
};

struct Api {
#define DEVMAT_X(name, Result, parameters) Result(*name) parameters = nullptr;
  DEVMAT_NCCL_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X
};

}  // namespace devmat::cuda::nccl
