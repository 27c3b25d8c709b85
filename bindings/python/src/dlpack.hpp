#pragma once

#include "tensor.hpp"

namespace devmat::python {

// The layout of DLManagedTensorVersioned.
struct Managed {
  static constexpr uint64_t kReadOnly = 1;
  static constexpr uint64_t kIsCopied = 2;

  uint32_t version[2];
  void* context;
  void (*deleter)(Managed*);
  uint64_t flags;
  void* data;
  int32_t device_type;
  int32_t device_id;
  int32_t ndim;
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
  const int64_t* shape;
  const int64_t* strides;
  uint64_t byte_offset;
};

inline constexpr int32_t kDLCpu = 1;
inline constexpr int32_t kDLCuda = 2;
inline constexpr int32_t kDLCudaManaged = 13;

// An export that orders nothing. While it lives, the library recognises the memory if it is imported again.
using Export = Owner<DLManagedTensorVersioned, devmat_dlpack_release>;

inline Export export_of(const devmat_tensor* tensor) {
  DLManagedTensorVersioned* managed = nullptr;
  check(devmat_tensor_to_dlpack(tensor, DEVMAT_DLPACK_NO_SYNC, nullptr, &managed));
  return Export(managed);
}

}  // namespace devmat::python
