#include "lease.hpp"

#include <atomic>

#include "dlpack.hpp"

namespace devmat::python {
namespace {

// Through DLPack, so that memory which the library has exported itself does not gain an owner on each return.
struct Lease {
  DLManagedTensorVersioned managed;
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

bool holds_gil() {
#ifdef Py_LIMITED_API
  return PyThreadState_GetDict() != nullptr;  // since 3.12, a thread has a current state only while it holds the GIL
#else
  return PyGILState_Check() != 0;
#endif
}

void on_release(DLManagedTensorVersioned* managed) {
  auto* lease = static_cast<Lease*>(managed->manager_ctx);
  if (Py_IsInitialized() == 0) return;
  if (holds_gil()) return end_lease(lease);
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
  const DLTensor described = {.data = data,
                              .device = dlpack_place(device),
                              .ndim = shape.count,
                              .dtype = {type_code(dtype), static_cast<uint8_t>(8 * devmat_dtype_size(dtype)), 1},
                              .shape = const_cast<int64_t*>(shape.values),
                              .strides = const_cast<int64_t*>(strides),
                              .byte_offset = 0};
  auto* held = new Lease{
      {{1, 0}, nullptr, on_release, read_only ? kDLFlagReadOnly : 0, described}, Py_NewRef(owner.ptr()), nullptr};
  held->managed.manager_ctx = held;
  Export managed(&held->managed);
  devmat_tensor* handle = nullptr;
  check(device == kCpu ? devmat_tensor_from_dlpack(managed.get(), nullptr, &handle)
                       : unlocked(devmat_tensor_from_dlpack, managed.get(), current_stream(device), &handle));
  managed.detach();
  return Tensor::adopt(handle);
}

}  // namespace devmat::python
