#include "core/memory/allocator.hpp"
#include "handles.hpp"
#include "runtime/properties.hpp"
#include "runtime/registry.hpp"

using namespace devmat;
using namespace devmat::capi;

namespace {

void give_devices(std::vector<Device> (*find)(), devmat_device* devices, int32_t capacity, int32_t* count) {
  *non_null(count, "count") = 0;
  require_room(devices, "devices", capacity);
  for (const Device device : find()) {
    if (*count < capacity) devices[*count] = device.value();
    ++*count;
  }
}

}  // namespace

devmat_device devmat_cpu(void) { return Device::cpu().value(); }

devmat_device devmat_gpu(int32_t index) { return Device::gpu(index).value(); }

int32_t devmat_num_gpus(void) { return runtime::num_gpus(); }

devmat_device devmat_try_gpu(int32_t index) { return runtime::try_gpu(index).value(); }

devmat_status devmat_try_all_gpus(devmat_device* devices, int32_t capacity, int32_t* count) {
  return guard([&] { give_devices(runtime::try_all_gpus, devices, capacity, count); });
}

devmat_status devmat_list_devices(devmat_device* devices, int32_t capacity, int32_t* count) {
  return guard([&] { give_devices(runtime::list_devices, devices, capacity, count); });
}

devmat_device devmat_best_device(size_t bytes) { return runtime::best_device(bytes).value(); }

devmat_status devmat_gpu_diagnosis(char** out) { return produce(out, runtime::gpu_diagnosis); }

devmat_device devmat_default_device(void) { return runtime::default_device().value(); }

devmat_status devmat_set_default_device(devmat_device device) {
  return guard([&] { runtime::set_default_device(get_device(device)); });
}

devmat_status devmat_device_parse(const char* text, devmat_device* out) {
  return produce(out, [&] { return Device::parse(non_null(text, "text")).value(); });
}

devmat_status devmat_device_to_string(devmat_device device, char** out) {
  return produce(out, [&] { return to_string(get_device(device)); });
}

int32_t devmat_device_index(devmat_device device) { return Device::unchecked(device).index(); }

devmat_status devmat_device_get_int(devmat_device device, const char* key, int64_t* out) {
  return produce(out, [&] { return runtime::integer_property(get_device(device), non_null(key, "key")); });
}

devmat_status devmat_device_get_text(devmat_device device, const char* key, char** out) {
  return produce(out, [&] { return runtime::text_property(get_device(device), non_null(key, "key")); });
}

devmat_status devmat_device_reset_statistics(devmat_device device) {
  return guard([&] { runtime::reset_statistics(get_device(device)); });
}

devmat_status devmat_device_set_strict(devmat_device device, int32_t strict) {
  return guard([&] { runtime::backend(get_device(device)).strict() = strict != 0; });
}

devmat_status devmat_device_processes(devmat_device device, int64_t* pids, int64_t* bytes, int32_t capacity,
                                      int32_t* count) {
  return guard([&] {
    *non_null(count, "count") = 0;
    require_room(pids, "pids", capacity);
    require_room(bytes, "bytes", capacity);
    for (const ProcessMemory& process : runtime::backend(get_device(device)).processes()) {
      if (*count < capacity) {
        pids[*count] = process.pid;
        bytes[*count] = process.bytes;
      }
      ++*count;
    }
  });
}

devmat_status devmat_set_num_threads(int32_t count) {
  return guard([&] { runtime::set_num_threads(count); });
}

devmat_status devmat_device_set_memory_limit(devmat_device device, size_t bytes) {
  return guard([&] { runtime::backend(get_device(device)).allocator().set_limit(bytes); });
}

devmat_status devmat_device_empty_cache(devmat_device device) {
  return guard([&] { runtime::empty_cache(get_device(device)); });
}
