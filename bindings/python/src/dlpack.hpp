#pragma once

#include "devmat/detail/dlpack_structs.hpp"
#include "tensor.hpp"

namespace devmat::python {

DLDevice dlpack_place(devmat_device device);
devmat_device device_at(DLDevice place);

// An export that orders nothing. While it lives, the library recognises the memory if it is imported again.
using Export = Owner<DLManagedTensorVersioned, devmat_dlpack_release>;

inline Export export_of(const devmat_tensor* tensor) {
  DLManagedTensorVersioned* managed = nullptr;
  check(devmat_tensor_to_dlpack(tensor, DEVMAT_DLPACK_NO_SYNC, nullptr, &managed));
  return Export(managed);
}

}  // namespace devmat::python
