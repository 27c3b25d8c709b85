#include "backend/cuda/driver/nvml.hpp"

#include <memory>

#include "backend/cuda/driver/nvml_api.hpp"
#include "core/format.hpp"
#include "os/gpu_libraries.hpp"
#include "os/library.hpp"
#include "os/mutex.hpp"

namespace devmat::cuda::nvml {
namespace {

struct Api {
#define DEVMAT_X(name, ...) Result (*name)(__VA_ARGS__) = nullptr;
  DEVMAT_NVML_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X

  std::string load_error;
  os::Mutex mutex;
  std::optional<uint32_t> started_in;  // a fork generation: a child must start NVML again
  Result start_result = kSuccess;
};

constinit os::Lazy<Api> instance;

// A symbol that a driver lacks is one more reading that is not supported.
template <class... Parameters, class... Args>
bool succeeds(Result (*function)(Parameters...), Args... args) {
  return function != nullptr && function(args...) == kSuccess;
}

Api& loaded() {
  return instance.get([] {
    auto api = std::make_unique<Api>();
    for (const std::string& file : os::nvml_files()) {
      const auto library = os::Library::open(file, api->load_error);
      if (!library) continue;
#define DEVMAT_X(name, ...) library->find(#name, api->name);
      DEVMAT_NVML_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X
      break;
    }
    return api.release();
  });
}

// Null if NVML cannot be used.
const Api* started() {
  Api& api = loaded();
  if (api.nvmlInit_v2 == nullptr) return nullptr;
  const os::Lock lock(api.mutex);
  if (api.started_in != os::fork_generation()) {
    api.start_result = api.nvmlInit_v2();
    if (api.start_result != kSuccess) return nullptr;
    api.started_in = os::fork_generation();
  }
  return &api;
}

Handle find_card(const Api* api, const std::string& uuid) {
  Handle card = nullptr;
  if (api == nullptr) return nullptr;
  if (succeeds(api->nvmlDeviceGetHandleByUUID, uuid.c_str(), &card)) return card;
  // CUDA does not say whether its UUID is a card's or a MIG instance's.
  return succeeds(api->nvmlDeviceGetHandleByUUID, ("MIG" + uuid.substr(3)).c_str(), &card) ? card : nullptr;
}

}  // namespace

std::optional<std::vector<Listing>> list_cards() {
  const Api* api = started();
  unsigned count = 0;
  if (api == nullptr || !succeeds(api->nvmlDeviceGetCount_v2, &count)) return std::nullopt;
  std::vector<Listing> cards;
  for (unsigned i = 0; i < count; ++i) {
    Handle card = nullptr;
    char uuid[96] = "";
    int major = 0;
    int minor = 0;
    if (!succeeds(api->nvmlDeviceGetHandleByIndex_v2, i, &card) ||
        !succeeds(api->nvmlDeviceGetUUID, card, uuid, unsigned{sizeof(uuid)}) ||
        !succeeds(api->nvmlDeviceGetCudaComputeCapability, card, &major, &minor)) {
      return std::nullopt;
    }
    unsigned mig = 0;
    unsigned pending_mig = 0;
    cards.push_back(
        {uuid, 10 * major + minor, succeeds(api->nvmlDeviceGetMigMode, card, &mig, &pending_mig) && mig != 0});
  }
  return cards;
}

std::optional<Property> reading(const std::string& uuid, std::string_view key) {
  const Api* api = started();
  Handle card = find_card(api, uuid);
  if (card == nullptr) return std::nullopt;
  char text[80] = "";
  Memory memory{};
  Utilization busy{};
  unsigned value = 0;
  constexpr int kCoreSensor = 0;
  if (key == "driver_version" && succeeds(api->nvmlSystemGetDriverVersion, text, unsigned{sizeof(text)})) return text;
  if (key == "free_memory" && succeeds(api->nvmlDeviceGetMemoryInfo, card, &memory)) {
    return static_cast<int64_t>(memory.free);
  }
  if (key == "utilization" && succeeds(api->nvmlDeviceGetUtilizationRates, card, &busy)) return int64_t{busy.gpu};
  if ((key == "temperature" && succeeds(api->nvmlDeviceGetTemperature, card, kCoreSensor, &value)) ||
      (key == "power_milliwatts" && succeeds(api->nvmlDeviceGetPowerUsage, card, &value)) ||
      (key == "power_limit_milliwatts" && succeeds(api->nvmlDeviceGetEnforcedPowerLimit, card, &value))) {
    return int64_t{value};
  }
  return std::nullopt;
}

std::optional<std::vector<ProcessMemory>> processes(const std::string& uuid) {
  const Api* api = started();
  Handle card = find_card(api, uuid);
  if (card == nullptr || api->nvmlDeviceGetComputeRunningProcesses_v2 == nullptr) return std::nullopt;
  std::vector<Process> found;
  unsigned count = 0;
  Result result = kInsufficientSize;
  // More may start between one call and the next.
  for (int attempt = 0; attempt < 4 && result == kInsufficientSize; ++attempt) {
    count += 16;
    found.resize(count);
    result = api->nvmlDeviceGetComputeRunningProcesses_v2(card, &count, found.data());
  }
  if (result != kSuccess) return std::nullopt;
  std::vector<ProcessMemory> list(count);
  for (unsigned i = 0; i < count; ++i) list[i] = {found[i].pid, static_cast<int64_t>(found[i].bytes)};
  return list;
}

std::string problem() {
  if (started() != nullptr) return "";
  Api& api = loaded();
  if (api.nvmlInit_v2 == nullptr) {
    return format("tried {} on the loader's path: {}", os::nvml_files().front(), api.load_error);
  }
  const os::Lock lock(api.mutex);
  return format("nvmlInit_v2 gave error {}; check that nvidia-smi works", api.start_result);
}

}  // namespace devmat::cuda::nvml
