#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace devmat {

// The name of a device; the device need not exist. Its value is what crosses the ABI.
class Device {
 public:
  static constexpr Device cpu() noexcept { return Device(kCpu); }
  // A negative index gives the invalid device, 0.
  static constexpr Device gpu(int32_t index) noexcept {
    return Device(index < 0 ? 0 : kGpu | static_cast<uint32_t>(index));
  }
  static Device from_value(uint32_t value) {
    if (value != kCpu && (value & kGpu) == 0) refuse(value);
    return Device(value);
  }
  static Device parse(std::string_view text);

  constexpr uint32_t value() const noexcept { return value_; }
  constexpr bool is_cpu() const noexcept { return value_ == kCpu; }
  constexpr bool is_gpu() const noexcept { return (value_ & kGpu) != 0; }
  constexpr int32_t index() const noexcept { return is_gpu() ? static_cast<int32_t>(value_ & ~kGpu) : -1; }
  constexpr bool operator==(const Device&) const = default;

  static constexpr Device unchecked(uint32_t value) noexcept { return Device(value); }

 private:
  static constexpr uint32_t kCpu = 1;
  static constexpr uint32_t kGpu = 1U << 31;

  constexpr explicit Device(uint32_t value) noexcept : value_(value) {}
  [[noreturn]] static void refuse(uint32_t value);

  uint32_t value_;
};

std::string to_string(Device device);

}  // namespace devmat
