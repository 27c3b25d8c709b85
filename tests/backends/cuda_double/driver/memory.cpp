// Allocation, and questions about pointers.
#include "core/memory.hpp"

#include "core/capture.hpp"
#include "driver/driver.hpp"

using namespace cuda_double;

namespace {

CUdeviceptr allocate_checked(size_t size, bool pinned) {
  Context& context = healthy_context();
  check_unsafe_call();
  return allocate(context, size, pinned);
}

CUresult free_checked(CUdeviceptr address, bool pinned) {
  const Context& context = current_context();
  check_unsafe_call();
  if (number_setting("FREE_WAITS", 0) != 0) {
    count("waits", context.device);
    run_all(context);
  }
  deallocate(address, pinned);
  return context.fault;
}

template <class T>
void put(void* destination, T value) {
  *static_cast<T*>(destination) = value;
}

// An unknown pointer has null attributes.
void put_attribute(CUpointer_attribute attribute, void* out, CUdeviceptr address) {
  const std::shared_ptr<Allocation> found = find_allocation(address);
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return put<CUcontext>(out, found ? found->context->handle() : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return put<unsigned>(out, !found ? 0 : found->pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return put<CUdeviceptr>(out, found ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return put<CUdeviceptr>(out, found && found->pinned ? address : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return put<unsigned>(out, 0);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return put<int>(out, found ? found->context->device : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return put<CUdeviceptr>(out, found ? found->address : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return put<size_t>(out, found ? found->size : 0);
    default: violation(CUDA_ERROR_INVALID_VALUE, text("the double does not know attribute %d", attribute));
  }
}

}  // namespace

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t size) {
  return call(__func__, [&] { *address = allocate_checked(size, false); });
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return final_call(__func__, [&] { return free_checked(address, false); });
}

CUresult cuMemHostAlloc(void** pointer, size_t size, unsigned flags) {
  return call(__func__, [&] {
    require_value(flags <= (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP), "unknown flags");
    *pointer = reinterpret_cast<void*>(allocate_checked(size, true));
  });
}

CUresult cuMemFreeHost(void* pointer) {
  return final_call(__func__, [&] { return free_checked(address_of(pointer), true); });
}

CUresult cuMemGetInfo_v2(size_t* free, size_t* total) {
  return call(__func__, [&] {
    const Card card = healthy_context().card;
    *free = card.free_bytes();
    *total = card.total_bytes();
  });
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr* base, size_t* size, CUdeviceptr address) {
  return call(__func__, [&] {
    healthy_context();
    const std::shared_ptr<Allocation> found = find_allocation(address);
    if (!found) refuse(CUDA_ERROR_NOT_FOUND);
    if (base != nullptr) *base = found->address;
    if (size != nullptr) *size = found->size;
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** data, CUdeviceptr address) {
  return call(__func__, [&] {
    for (unsigned i = 0; i < count; ++i) put_attribute(attributes[i], data[i], address);
  });
}
