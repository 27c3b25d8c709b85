#include "backend/cuda/driver/driver.hpp"

#include <memory>

#include "backend/cuda/driver/results.hpp"
#include "core/format.hpp"
#include "os/gpu_libraries.hpp"
#include "os/library.hpp"
#include "os/mutex.hpp"

namespace devmat::cuda {
namespace {

// Kernels from one major release load on any driver of that release or a later one.
constexpr int kOldestDriver = CUDA_VERSION / 1000 * 1000;

std::string load(Driver& api) {
  std::string error;
  const auto library = os::Library::open(os::cuda_driver_file(), error);
  if (!library) {
    return format(
        "No NVIDIA driver was found. Tried {} on the loader's path: {}. If this machine has an NVIDIA GPU, "
        "install its driver; in a container, pass the GPUs in (docker run --gpus all).",
        os::cuda_driver_file(), error);
  }
  api.path = library->path();
  const char* missing = nullptr;
#define DEVMAT_X(name) \
  if (!library->find(#name, api.name)) missing = #name;
  DEVMAT_DRIVER_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X
  if (api.cuDriverGetVersion == nullptr) return format("{} is not an NVIDIA driver; take it off the path.", api.path);
  if (const CUresult result = api.cuDriverGetVersion(&api.version); result != CUDA_SUCCESS) {
    return format("The driver {} gave {}. {}", api.path, result_name(result), start_advice(result));
  }
  if (api.version < kOldestDriver) {
    const bool older_build_helps = kOldestDriver > 12000 && api.version >= 12000;
    return format(
        "The driver {} is too old: it supports CUDA {}, and this build needs {}. Install driver {} or later{}.",
        api.path, version_text(api.version), version_text(kOldestDriver), kOldestDriver > 12000 ? 580 : 525,
        older_build_helps ? ", or use a devmat that was built with CUDA 12" : "");
  }
  if (missing != nullptr) return format("The driver {} lacks {}; install it again.", api.path, missing);
  return "";
}

}  // namespace

const Driver& driver() {
  static constinit os::Lazy<Driver> instance;
  return instance.get([] {
    auto api = std::make_unique<Driver>();
    api->problem = load(*api);
    return api.release();
  });
}

std::string version_text(int version) { return format("{}.{}", version / 1000, version % 1000 / 10); }

}  // namespace devmat::cuda
