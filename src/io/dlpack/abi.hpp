#pragma once

#include <cstdint>

// The binary layout that the DLPack 1.0 standard fixes. Debian and Ubuntu ship headers from before the versioned
// struct, and enums are plain integers here because a producer may send any value.
namespace devmat::io::dlpack {

inline constexpr uint32_t kMajor = 1;
inline constexpr uint32_t kMinor = 0;
inline constexpr uint64_t kReadOnly = 1;

enum DeviceType : int32_t { kCpu = 1, kCuda = 2, kCudaHost = 3, kCudaManaged = 13 };

struct Descriptor {
  void* data;
  int32_t device_type;
  int32_t device_id;
  int32_t ndim;
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
  int64_t* shape;
  int64_t* strides;  // in elements; null is row-major
  uint64_t byte_offset;
};

struct Legacy {
  Descriptor tensor;
  void* context;
  void (*deleter)(Legacy*);
};

struct Versioned {
  uint32_t major;
  uint32_t minor;
  void* context;
  void (*deleter)(Versioned*);
  uint64_t flags;  // from here on, the layout may differ in another major version
  Descriptor tensor;
};

}  // namespace devmat::io::dlpack
