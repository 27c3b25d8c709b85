#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// X(enumerator, name, DLPack's device type): each way of reaching GPUs. src/runtime/registry.cpp has their back ends.
#define DEVMAT_GPU_PLATFORMS(X) \
  X(kCuda, "cuda", 2)           \
  X(kVulkan, "vulkan", 7)

namespace devmat {

enum class PlatformId : uint8_t {
  kCpu,
#define DEVMAT_X(id, ...) id,
  DEVMAT_GPU_PLATFORMS(DEVMAT_X)
#undef DEVMAT_X
      kUnknown,  // what a misspelt DEVMAT_GPU_PLATFORM asks for; it has no devices
};

const char* to_string(PlatformId platform) noexcept;

// The platform that gpu:N speaks of: CUDA, unless DEVMAT_GPU_PLATFORM names another. It is read once.
PlatformId gpu_platform() noexcept;

// A platform and an index; the device need not exist. Its value is what crosses the ABI.
class Device {
 public:
  static constexpr Device cpu() noexcept { return Device(kCpu); }
  // An index that is negative, or beyond the platform's, gives the invalid device, 0.
  static constexpr Device of(PlatformId platform, int32_t index) noexcept {
    if (index < 0 || index > most_index(platform)) return Device(0);
    const uint32_t tag = platform == PlatformId::kCuda ? kCudaBit : static_cast<uint32_t>(platform) << kIndexBits;
    return Device(tag | static_cast<uint32_t>(index));
  }
  static Device gpu(int32_t index) noexcept { return of(gpu_platform(), index); }
  static Device from_value(uint32_t value) {
    if (value != kCpu && !Device(value).is_gpu()) refuse(value);
    return Device(value);
  }
  static constexpr Device unchecked(uint32_t value) noexcept { return Device(value); }
  static Device parse(std::string_view text);

  constexpr uint32_t value() const noexcept { return value_; }
  constexpr PlatformId platform() const noexcept {
    return (value_ & kCudaBit) != 0 ? PlatformId::kCuda : static_cast<PlatformId>(value_ >> kIndexBits);
  }
  constexpr bool is_cpu() const noexcept { return value_ == kCpu; }
  constexpr bool is_gpu() const noexcept {
    return (value_ & kCudaBit) != 0 || (platform() > PlatformId::kCuda && platform() <= PlatformId::kUnknown);
  }
  constexpr int32_t index() const noexcept {
    return is_gpu() ? static_cast<int32_t>(value_ & most_index(platform())) : -1;
  }
  constexpr bool operator==(const Device&) const = default;

 private:
  // CUDA's indices take 31 bits, so the other platforms share the values below.
  static constexpr uint32_t kCpu = 1;
  static constexpr uint32_t kCudaBit = 1U << 31;
  static constexpr int kIndexBits = 24;

  static constexpr int32_t most_index(PlatformId platform) noexcept {
    return platform == PlatformId::kCuda ? INT32_MAX : (1 << kIndexBits) - 1;
  }
  constexpr explicit Device(uint32_t value) noexcept : value_(value) {}
  [[noreturn]] static void refuse(uint32_t value);

  uint32_t value_;
};

// "cpu", "gpu:1" on the platform that gpu:N speaks of, or else such as "vulkan:1".
std::string to_string(Device device);

}  // namespace devmat
