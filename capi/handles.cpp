#include "handles.hpp"

#include <cstdlib>
#include <cstring>

namespace devmat::capi {

DType get_dtype(devmat_dtype dtype) {
  if (item_size(static_cast<DType>(dtype)) == 0) {
    fail(Status::kInvalidArgument, "{} is not a dtype; use DEVMAT_FLOAT32 or another from devmat/dtype.h", dtype);
  }
  return static_cast<DType>(dtype);
}

Dims get_axes(const int32_t* axes, int32_t count) {
  int64_t wide[kMaxDims] = {};
  for (int32_t i = 0; axes != nullptr && count <= kMaxDims && i < count; ++i) wide[i] = axes[i];
  return Dims::from(axes != nullptr ? wide : nullptr, count, "axes");
}

Mode get_mode(devmat_access access) {
  if (access != DEVMAT_ACCESS_READ && access != DEVMAT_ACCESS_WRITE) {
    fail(Status::kInvalidArgument, "access is {}; use DEVMAT_ACCESS_READ or DEVMAT_ACCESS_WRITE", access);
  }
  return access == DEVMAT_ACCESS_READ ? Mode::kRead : Mode::kWrite;
}

uint32_t get_flags(uint32_t flags, uint32_t known) {
  if ((flags & ~known) != 0) fail(Status::kInvalidArgument, "flags has unknown bits {:#x}", flags & ~known);
  return flags;
}

void require_room(const void* array, const char* name, int32_t capacity) {
  if (capacity < 0) fail(Status::kInvalidArgument, "capacity is {}; it must be 0 or more", capacity);
  if (capacity > 0 && array == nullptr)
    fail(Status::kInvalidArgument, "{} is NULL, but capacity is {}", name, capacity);
}

char* new_string(const std::string& text) {
  auto* copy = static_cast<char*>(std::malloc(text.size() + 1));
  if (copy == nullptr) throw std::bad_alloc();
  memcpy(copy, text.c_str(), text.size() + 1);
  return copy;
}

}  // namespace devmat::capi
