#pragma once

#include <cstdint>

// DLPack 1.0 as another library would declare it, for tests that play the producer or the consumer.
struct DLTensor {
  void* data;
  struct {
    int32_t device_type;  // 1 is the CPU, 2 CUDA, 3 pinned memory
    int32_t device_id;
  } device;
  int32_t ndim;
  struct {
    uint8_t code;  // 0 is signed, 1 unsigned, 2 float, 4 bfloat, 5 complex, 6 bool
    uint8_t bits;
    uint16_t lanes;
  } dtype;
  int64_t* shape;
  int64_t* strides;
  uint64_t byte_offset;
};

struct DLManagedTensor {
  DLTensor dl_tensor;
  void* manager_ctx;
  void (*deleter)(DLManagedTensor*);
};

struct DLManagedTensorVersioned {
  struct {
    uint32_t major;
    uint32_t minor;
  } version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned*);
  uint64_t flags;  // 1 is read-only
  DLTensor dl_tensor;
};
