// libnvidia-ml. It sees every card, in bus order, whatever CUDA_VISIBLE_DEVICES says, and never starts CUDA.
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <unistd.h>

#include <cstring>

#include "core/entry.hpp"

using namespace cuda_double;

namespace {

constexpr unsigned kForeignProcess = 4242;
constexpr uintptr_t kFirstHandle = 0x100;

pid_t owner = 0;  // a forked child must initialise again
int64_t references = 0;

template <class Body>
nvmlReturn_t early_call(const char* name, Body&& body, Fails fails = Fails::kBefore) noexcept {
  return enter<NVML_ERROR_MEMORY, NVML_ERROR_UNKNOWN>(name, fails, body);
}

template <class Body>
nvmlReturn_t call(const char* name, Body&& body, Fails fails = Fails::kBefore) {
  const auto checked = [&] {
    require(references > 0 && owner == getpid(), NVML_ERROR_UNINITIALIZED, "this process has not initialised NVML");
    return body();
  };
  return early_call(name, checked, fails);
}

void refuse_if_set(const char* name, int card = 0) {
  if (const int64_t code = number_setting(name, 0, card)) refuse(static_cast<nvmlReturn_t>(code));
}

nvmlDevice_t handle_of(Card card) {
  refuse_if_set("NVML_HANDLE_ERROR", card.number);
  return reinterpret_cast<nvmlDevice_t>(kFirstHandle + card.number);
}

Card card_of(nvmlDevice_t handle) {
  const uintptr_t number = reinterpret_cast<uintptr_t>(handle) - kFirstHandle;
  require(number < static_cast<uintptr_t>(card_count()), NVML_ERROR_INVALID_ARGUMENT, "not a device's handle");
  return {static_cast<int>(number)};
}

// The card, for a reading that it may not support.
Card sensor_of(nvmlDevice_t handle) {
  refuse_if_set("NVML_READING_ERROR", card_of(handle).number);
  return card_of(handle);
}

void put_text(const std::string& value, char* out, unsigned capacity) {
  if (value.size() >= capacity) refuse(NVML_ERROR_INSUFFICIENT_SIZE);
  memcpy(out, value.c_str(), value.size() + 1);
}

}  // namespace

nvmlReturn_t nvmlInit_v2() {
  return early_call(__func__, [&] {
    refuse_if_set("NVML_INIT_ERROR");
    references = owner == getpid() ? references + 1 : 1;
    owner = getpid();
  });
}

nvmlReturn_t nvmlShutdown() {
  return call(
      __func__, [&] { --references; }, Fails::kAfter);
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  return call(__func__, [&] {
    put_text(driver_version() >= 13000   ? "580.0.0"
             : driver_version() >= 12000 ? "525.0.0"
                                         : "470.0.0",
             version, length);
  });
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion_v2(int* version) {
  return call(__func__, [&] { *version = driver_version(); });
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  return call(__func__, [&] { *count = card_count(); });
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  return call(__func__, [&] {
    if (index >= static_cast<unsigned>(card_count())) refuse(NVML_ERROR_INVALID_ARGUMENT);
    *device = handle_of({card_count() - 1 - static_cast<int>(index)});
  });
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  return call(__func__, [&] {
    Card card{0};
    while (card.number < card_count() && card.uuid_text() != uuid) ++card.number;
    if (card.number == card_count()) refuse(NVML_ERROR_NOT_FOUND);
    *device = handle_of(card);
  });
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned length) {
  return call(__func__, [&] { put_text(card_of(device).uuid_text(), uuid, length); });
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* name, unsigned length) {
  return call(__func__, [&] { put_text(card_of(device).name(), name, length); });
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int* major, int* minor) {
  return call(__func__, [&] {
    *major = card_of(device).capability() / 10;
    *minor = card_of(device).capability() % 10;
  });
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned* current, unsigned* pending) {
  return call(__func__, [&] {
    const int64_t mode = number_setting("MIG", -1, card_of(device).number);
    if (mode < 0) refuse(NVML_ERROR_NOT_SUPPORTED);
    *current = *pending = static_cast<unsigned>(mode);
  });
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  return call(__func__, [&] {
    const Card card = sensor_of(device);
    *memory = {card.total_bytes(), card.free_bytes(), card.total_bytes() - card.free_bytes()};
  });
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor, unsigned* celsius) {
  return call(__func__, [&] {
    require(sensor == NVML_TEMPERATURE_GPU, NVML_ERROR_INVALID_ARGUMENT, "an unknown sensor");
    *celsius = 40 + sensor_of(device).number;
  });
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* milliwatts) {
  return call(__func__, [&] { *milliwatts = 1000 * (60 + sensor_of(device).number); });
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned* milliwatts) {
  return call(__func__, [&] { *milliwatts = 1000 * (300 + sensor_of(device).number); });
}

nvmlReturn_t nvmlDeviceGetPowerManagementLimit(nvmlDevice_t device, unsigned* milliwatts) {
  return call(__func__, [&] { *milliwatts = 1000 * (300 + sensor_of(device).number); });
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* percent) {
  return call(__func__, [&] { *percent = {10U + sensor_of(device).number, 5}; });
}

namespace {

// `record_bytes` is the size of a record as the driver sees it.
nvmlReturn_t list_processes(const char* name, nvmlDevice_t device, unsigned* count, void* out, size_t record_bytes) {
  return call(name, [&] {
    const Card card = sensor_of(device);
    std::vector<nvmlProcessInfo_v2_t> processes;
    if (card.foreign_bytes() > 0) processes.push_back({kForeignProcess, card.foreign_bytes(), ~0U, ~0U});
    if (card.own_bytes() > 0) processes.push_back({static_cast<unsigned>(getpid()), card.own_bytes(), ~0U, ~0U});
    const bool fits = processes.size() <= *count;
    *count = static_cast<unsigned>(processes.size());
    if (!fits) refuse(NVML_ERROR_INSUFFICIENT_SIZE);
    for (size_t i = 0; i < processes.size(); ++i) {
      memcpy(static_cast<char*>(out) + i * record_bytes, &processes[i], sizeof(processes[i]));
    }
  });
}

}  // namespace

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned* count, nvmlProcessInfo_v2_t* out) {
  return list_processes(__func__, device, count, out, sizeof(*out));
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count, nvmlProcessInfo_t* out) {
  return list_processes(__func__, device, count, out, sizeof(*out) + 8 * number_setting("NVML_LONG_RECORDS", 0));
}
