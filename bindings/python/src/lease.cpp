#include "lease.hpp"

#include <atomic>
#include <memory>

namespace devmat::python {
namespace {

struct Lease {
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

void on_release(void* context) {
  auto* lease = static_cast<Lease*>(context);
  if (Py_IsInitialized() == 0) return;
  if (PyGILState_Check() != 0) return end_lease(lease);
  Lease* earlier = abandoned.load();
  do {
    lease->next = earlier;
  } while (!abandoned.compare_exchange_weak(earlier, lease));
  // If Python's queue is full, the next lease() ends them.
  if (earlier == nullptr) Py_AddPendingCall(end_abandoned_leases, nullptr);
}

}  // namespace

Tensor lease(nb::handle owner, void* data, const Dims& shape, const int64_t* strides, devmat_dtype dtype,
             devmat_device device, bool read_only) {
  if (abandoned.load(std::memory_order_relaxed) != nullptr) end_abandoned_leases(nullptr);
  auto held = std::make_unique<Lease>(Lease{owner.ptr(), nullptr});
  const auto wrap = [&](devmat_stream* stream, devmat_tensor** out) {
    return devmat_tensor_wrap(data, shape.values, strides, shape.count, dtype, device, read_only ? DEVMAT_READ_ONLY : 0,
                              on_release, held.get(), stream, out);
  };
  devmat_tensor* handle = nullptr;
  check(device == kCpu ? wrap(nullptr, &handle) : unlocked(wrap, current_stream(device), &handle));
  Py_INCREF(held.release()->owner);
  return Tensor::adopt(handle);
}

}  // namespace devmat::python
