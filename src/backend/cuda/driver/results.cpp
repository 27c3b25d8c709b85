#include "backend/cuda/driver/results.hpp"

#include "core/format.hpp"

namespace devmat::cuda {
namespace {

struct Result {
  int code;  // a number, because older headers lack some of the names
  const char* name;
  bool permanent = false;
  const char* advice = nullptr;
};

constexpr const char* kRebuild =
    "This build's kernels do not load here. Update the driver, or build devmat with this machine's CUDA toolkit and "
    "this card in DEVMAT_CUDA_ARCHITECTURES.";

constexpr Result kResults[] = {
    {1, "INVALID_VALUE"},
    {2, "OUT_OF_MEMORY", false, "The card has no room for a context. Stop some of the processes that use it."},
    {3, "NOT_INITIALIZED", false,
     "CUDA could not start: most often, this process was forked after its parent started CUDA. Fork before the first "
     "GPU call, or start a new program (in Python, multiprocessing's \"spawn\")."},
    {4, "DEINITIALIZED", true, "The process is exiting. Finish GPU work before main returns."},
    {34, "STUB_LIBRARY", false,
     "It is the CUDA toolkit's stub, which is only for linking. Take its stubs folder off LD_LIBRARY_PATH."},
    {46, "DEVICE_UNAVAILABLE", false,
     "The card is in exclusive or prohibited mode. Stop the process that holds it, or check nvidia-smi's compute "
     "mode."},
    {100, "NO_DEVICE", false,
     "No GPU is visible: none is fitted, the container has none, or CUDA_VISIBLE_DEVICES hides them all."},
    {101, "INVALID_DEVICE", false, "Check that CUDA_VISIBLE_DEVICES names each card once."},
    {200, "INVALID_IMAGE", false, kRebuild},
    {201, "INVALID_CONTEXT"},
    {209, "NO_BINARY_FOR_GPU", false, kRebuild},
    {214, "ECC_UNCORRECTABLE", true},
    {218, "INVALID_PTX", false, kRebuild},
    {220, "NVLINK_UNCORRECTABLE", true},
    {221, "JIT_COMPILER_NOT_FOUND", false, kRebuild},
    {222, "UNSUPPORTED_PTX_VERSION", false, kRebuild},
    {223, "JIT_COMPILATION_DISABLED", false, kRebuild},
    {226, "CONTAINED", true},
    {400, "INVALID_HANDLE"},
    {500, "NOT_FOUND"},
    {700, "ILLEGAL_ADDRESS", true},
    {701, "LAUNCH_OUT_OF_RESOURCES"},
    {702, "LAUNCH_TIMEOUT", true},
    {709, "CONTEXT_IS_DESTROYED", true},
    {710, "ASSERT", true},
    {714, "HARDWARE_STACK_ERROR", true},
    {715, "ILLEGAL_INSTRUCTION", true},
    {716, "MISALIGNED_ADDRESS", true},
    {717, "INVALID_ADDRESS_SPACE", true},
    {718, "INVALID_PC", true},
    {719, "LAUNCH_FAILED", true},
    {721, "TENSOR_MEMORY_LEAK", true},
    {802, "SYSTEM_NOT_READY", false, "A driver daemon is not running. Start it: usually nvidia-fabricmanager."},
    {803, "SYSTEM_DRIVER_MISMATCH", false,
     "libcuda and the kernel's driver are different versions. Restart the machine after a driver update."},
    {804, "COMPAT_NOT_SUPPORTED_ON_DEVICE", false,
     "This forward-compatibility libcuda does not support the card. Take its compat folder off the library path."},
    {805, "MPS_CONNECTION_FAILED", false,
     "The MPS daemon cannot be reached. Start it, or unset CUDA_MPS_PIPE_DIRECTORY."},
    {810, "MPS_CLIENT_TERMINATED", true},
    {900, "STREAM_CAPTURE_UNSUPPORTED"},
    {901, "STREAM_CAPTURE_INVALIDATED"},
    {911, "EXTERNAL_DEVICE", true},
    {999, "UNKNOWN"},
};

const Result* find(int code) noexcept {
  for (const Result& result : kResults) {
    if (result.code == code) return &result;
  }
  return nullptr;
}

}  // namespace

std::string result_name(int result) {
  const Result* known = find(result);
  return known != nullptr ? format("CUDA_ERROR_{} ({})", known->name, result) : format("CUDA error {}", result);
}

bool is_permanent(int result) noexcept {
  const Result* known = find(result);
  return known != nullptr && known->permanent;
}

const char* start_advice(int result) noexcept {
  const Result* known = find(result);
  if (known != nullptr && known->advice != nullptr) return known->advice;
  return "Check that nvidia-smi works, and look in the kernel's log for a driver fault.";
}

}  // namespace devmat::cuda
