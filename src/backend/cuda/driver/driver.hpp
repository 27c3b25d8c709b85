#pragma once

#include <cuda.h>

#include <string>

// Every driver symbol that we load, by its exact name: the plain name would give the oldest version's ABI. All of them
// are in a CUDA 12.0 driver.
#define DEVMAT_DRIVER_SYMBOLS(X)  \
  X(cuInit)                       \
  X(cuDriverGetVersion)           \
  X(cuDeviceGetCount)             \
  X(cuDeviceGet)                  \
  X(cuDeviceGetName)              \
  X(cuDeviceGetAttribute)         \
  X(cuDeviceGetUuid_v2)           \
  X(cuDeviceGetPCIBusId)          \
  X(cuDeviceTotalMem_v2)          \
  X(cuDeviceCanAccessPeer)        \
  X(cuDevicePrimaryCtxRetain)     \
  X(cuDevicePrimaryCtxRelease_v2) \
  X(cuCtxPushCurrent_v2)          \
  X(cuCtxPopCurrent_v2)           \
  X(cuCtxSynchronize)             \
  X(cuCtxEnablePeerAccess)        \
  X(cuMemAlloc_v2)                \
  X(cuMemFree_v2)                 \
  X(cuMemGetInfo_v2)              \
  X(cuMemHostAlloc)               \
  X(cuMemFreeHost)                \
  X(cuPointerGetAttributes)       \
  X(cuMemcpyHtoDAsync_v2)         \
  X(cuMemcpyDtoHAsync_v2)         \
  X(cuMemcpyDtoDAsync_v2)         \
  X(cuMemcpyPeerAsync)            \
  X(cuStreamCreate)               \
  X(cuStreamDestroy_v2)           \
  X(cuStreamSynchronize)          \
  X(cuStreamQuery)                \
  X(cuStreamWaitEvent)            \
  X(cuStreamGetCtx)               \
  X(cuEventCreate)                \
  X(cuEventRecord)                \
  X(cuEventQuery)                 \
  X(cuEventSynchronize)           \
  X(cuEventDestroy_v2)            \
  X(cuEventElapsedTime)           \
  X(cuModuleLoadData)             \
  X(cuModuleGetFunction)          \
  X(cuLaunchKernel)               \
  X(cuStreamBeginCapture_v2)      \
  X(cuStreamEndCapture)           \
  X(cuGraphInstantiateWithFlags)  \
  X(cuGraphLaunch)                \
  X(cuGraphDestroy)               \
  X(cuGraphExecDestroy)           \
  X(cuMemsetD8Async)              \
  X(cuMemsetD16Async)             \
  X(cuMemsetD32Async)             \
  X(cuStreamIsCapturing)          \
  X(cuThreadExchangeStreamCaptureMode)

namespace devmat::cuda {

// libcuda, loaded but not started.
struct Driver {
#define DEVMAT_X(name) decltype(&::name) name = nullptr;
  DEVMAT_DRIVER_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X

  std::string path;
  int version = 0;      // 1000 × major + 10 × minor
  std::string problem;  // if not empty, why there is no driver to use, and what to do
};

const Driver& driver();

// "12.4".
std::string version_text(int version);

}  // namespace devmat::cuda
