#include "lease.hpp"

#include <atomic>

#include "dlpack.hpp"

namespace devmat::python {
namespace {

// Through DLPack, so that memory which the library has exported itself does not gain an owner on each return.
struct Lease {
  Managed managed;
  PyObject* owner;
  Lease* next;
};

std::atomic<Lease*> abandoned{nullptr};

void end_lease(Lease* lease) {
  Py_DECREF(lease->owner);
  delete lease;
}

int end_abandoned_leases(void*) {
  for (Lease* lease = abandoned.exchange(nullptr); lease != nullptr;) end_lease(std::exchange(lease, lease->next));
  return 0;
}

void on_release(Managed* managed) {
  auto* lease = static_cast<Lease*>(managed->context);
  if (Py_IsInitialized() == 0) return;
  if (PyGILState_Check() != 0) return end_lease(lease);
  Lease* earlier = abandoned.load();
  do {
    lease->next = earlier;
  } while (!abandoned.compare_exchange_weak(earlier, lease));
  // If Python's queue is full, the next lease() ends them.
  if (earlier == nullptr) Py_AddPendingCall(end_abandoned_leases, nullptr);
}

uint8_t type_code(devmat_dtype dtype) {
  switch (kind_of(dtype)) {
    case 'i': return 0;
    case 'u': return 1;
    case 'f': return dtype == DEVMAT_BFLOAT16 ? 4 : 2;
    default: return 6;
  }
}

}  // namespace

Tensor lease(nb::handle owner, void* data, const Dims& shape, const int64_t* strides, devmat_dtype dtype,
             devmat_device device, bool read_only) {
  if (abandoned.load(std::memory_order_relaxed) != nullptr) end_abandoned_leases(nullptr);
  const Export known = is_tensor(owner.ptr()) ? export_of(handle_of(owner.ptr())) : Export();
  auto* held = new Lease{{.version = {1, 0},
                          .context = nullptr,
                          .deleter = on_release,
                          .flags = read_only ? Managed::kReadOnly : 0,
                          .data = data,
                          .device_type = device == kCpu ? kDLCpu : kDLCuda,
                          .device_id = device == kCpu ? 0 : devmat_device_index(device),
                          .ndim = shape.count,
                          .code = type_code(dtype),
                          .bits = static_cast<uint8_t>(8 * devmat_dtype_size(dtype)),
                          .lanes = 1,
                          .shape = shape.values,
                          .strides = strides,
                          .byte_offset = 0},
                         Py_NewRef(owner.ptr()),
                         nullptr};
  held->managed.context = held;
  Export managed(reinterpret_cast<DLManagedTensorVersioned*>(&held->managed));
  devmat_tensor* handle = nullptr;
  check(device == kCpu ? devmat_tensor_from_dlpack(managed.get(), nullptr, &handle)
                       : unlocked(devmat_tensor_from_dlpack, managed.get(), current_stream(device), &handle));
  managed.detach();
  return Tensor::adopt(handle);
}

}  // namespace devmat::python
