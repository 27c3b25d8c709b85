#include "backend/cuda/blas/cublas.hpp"
#include "backend/cuda/card.hpp"
#include "backend/cuda/driver/nvml.hpp"
#include "core/error.hpp"

namespace devmat::cuda {

std::optional<Property> Card::property(std::string_view key) {
  context_.require_alive();
  const DeviceInfo& info = context_.info();
  char text[256] = "";
  if (key == "name") {
    DEVMAT_CU(context_, cuDeviceGetName, text, sizeof(text), info.handle);
    return text;
  }
  if (key == "bus_id") {
    DEVMAT_CU(context_, cuDeviceGetPCIBusId, text, sizeof(text), info.handle);
    return text;
  }
  if (key == "total_memory") {
    size_t bytes = 0;
    DEVMAT_CU(context_, cuDeviceTotalMem_v2, &bytes, info.handle);
    return static_cast<int64_t>(bytes);
  }
  if (key == "free_memory") return free_memory();
  if (key == "compute_capability") return format("{}.{}", info.architecture / 10, info.architecture % 10);
  if (key == "multiprocessors") return int64_t{info.multiprocessors};
  if (key == "uuid") return uuid();
  if (key == "cuda_version") return version_text(driver().version);
  if (key == "gemm") return cublas().problem.empty() ? cublas().version : "built-in";
  return nvml::reading(uuid(), key);
}

std::vector<ProcessMemory> Card::processes() {
  context_.require_alive();
  if (auto list = nvml::processes(uuid())) return std::move(*list);
  const std::string problem = nvml::problem();
  fail(Status::kUnsupported, "NVML cannot list the processes of {}{}", device(), problem.empty() ? "" : ": " + problem);
}

std::string Card::uuid() {
  CUuuid id{};
  DEVMAT_CU(context_, cuDeviceGetUuid_v2, &id, context_.info().handle);
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    const bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    text += format("{}{:02x}", starts_group ? "-" : "", static_cast<unsigned char>(id.bytes[i]));
  }
  return text;
}

int64_t Card::free_memory() {
  // A context costs hundreds of megabytes, so do not make one just to ask.
  if (default_stream_.peek() == nullptr) {
    if (const auto reading = nvml::reading(uuid(), "free_memory")) return std::get<int64_t>(*reading);
  }
  default_stream();
  const ContextScope scope(context_);
  size_t free = 0;
  size_t total = 0;
  DEVMAT_CU(context_, cuMemGetInfo_v2, &free, &total);
  return static_cast<int64_t>(free);
}

}  // namespace devmat::cuda
