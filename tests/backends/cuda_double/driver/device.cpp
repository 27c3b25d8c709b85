// Start-up and the facts about devices.
#include <cstdio>
#include <cstring>

#include "driver/driver.hpp"

using namespace cuda_double;

namespace {

int attribute_of(Card card, CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return card.capability() / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return card.capability() % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return static_cast<int>(number_setting("MULTIPROCESSORS", 2));
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return 48 << 10;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: return card.bus();
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY: return 1;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID:
    case CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID: return 0;
    default: violation(CUDA_ERROR_INVALID_VALUE, text("the double does not know attribute %d", attribute));
  }
}

}  // namespace

CUresult cuInit(unsigned flags) {
  return early_call(__func__, [&] {
    require_value(flags == 0, "the flags must be 0");
    start_driver();
  });
}

CUresult cuDriverGetVersion(int* version) {
  return early_call(
      __func__, [&] { *version = driver_version(); }, Fails::kNever);
}

CUresult cuDeviceGetCount(int* count) {
  return call(__func__, [&] { *count = device_count(); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call(__func__, [&] { *device = context_of_device(ordinal).device; });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return call(__func__, [&] { snprintf(name, length, "%s", context_of_device(device).card.name().c_str()); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return call(__func__, [&] { *value = attribute_of(context_of_device(device).card, attribute); });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return call(__func__, [&] { memcpy(uuid->bytes, context_of_device(device).card.uuid().data(), sizeof(*uuid)); });
}

CUresult cuDeviceGetPCIBusId(char* id, int length, CUdevice device) {
  return call(__func__, [&] { snprintf(id, length, "0000:%02X:00.0", context_of_device(device).card.bus()); });
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return call(__func__, [&] { *bytes = context_of_device(device).card.total_bytes(); });
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return call(__func__, [&] {
    *can = &context_of_device(device) != &context_of_device(peer) && setting("PEER", "yes") != "no" ? 1 : 0;
  });
}
