#pragma once

#include <cstdint>

// The part of nvml.h that we use, declared here because some CUDA toolkits come without that header.
namespace devmat::cuda::nvml {

using Handle = struct Opaque*;
using Result = int;
inline constexpr Result kSuccess = 0;
inline constexpr Result kInsufficientSize = 7;

struct Memory {
  uint64_t total;
  uint64_t free;
  uint64_t used;
};

struct Utilization {
  unsigned gpu;
  unsigned memory;
};

// The record of _v2. That of _v3 has another size in drivers 535.43 to 535.86.
struct Process {
  unsigned pid;
  uint64_t bytes;  // all ones if unknown
  unsigned gpu_instance;
  unsigned compute_instance;
};

}  // namespace devmat::cuda::nvml

// X(symbol, parameters...)
#define DEVMAT_NVML_SYMBOLS(X)                              \
  X(nvmlInit_v2, void)                                      \
  X(nvmlSystemGetDriverVersion, char*, unsigned)            \
  X(nvmlDeviceGetCount_v2, unsigned*)                       \
  X(nvmlDeviceGetHandleByIndex_v2, unsigned, Handle*)       \
  X(nvmlDeviceGetHandleByUUID, const char*, Handle*)        \
  X(nvmlDeviceGetUUID, Handle, char*, unsigned)             \
  X(nvmlDeviceGetCudaComputeCapability, Handle, int*, int*) \
  X(nvmlDeviceGetMigMode, Handle, unsigned*, unsigned*)     \
  X(nvmlDeviceGetMemoryInfo, Handle, Memory*)               \
  X(nvmlDeviceGetTemperature, Handle, int, unsigned*)       \
  X(nvmlDeviceGetPowerUsage, Handle, unsigned*)             \
  X(nvmlDeviceGetEnforcedPowerLimit, Handle, unsigned*)     \
  X(nvmlDeviceGetUtilizationRates, Handle, Utilization*)    \
  X(nvmlDeviceGetComputeRunningProcesses_v2, Handle, unsigned*, Process*)
