#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "core/error.hpp"

// Little-endian fields of binary headers.
namespace devmat::io {

// Takes fields from the front of some bytes.
class Fields {
 public:
  // `what` names the bytes in errors.
  Fields(std::string_view bytes, const char* what) noexcept : rest_(bytes), what_(what) {}

  size_t left() const noexcept { return rest_.size(); }

  std::string_view bytes(size_t count) {
    if (count > left()) fail(Status::kFormat, "{} is cut short; download or save the file again", what_);
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  uint64_t number(size_t width) {
    uint64_t value = 0;
    memcpy(&value, bytes(width).data(), width);
    return value;
  }

 private:
  std::string_view rest_;
  const char* what_;
};

inline void put_number(std::string& bytes, uint64_t value, size_t width) {
  bytes.append(reinterpret_cast<const char*>(&value), width);
}

}  // namespace devmat::io
