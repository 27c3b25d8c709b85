#include "core/device.hpp"

#include <atomic>
#include <charconv>
#include <optional>

#include "core/error.hpp"
#include "os/environment.hpp"

namespace devmat {
namespace {

// Removes a lower-case prefix, in any letter case.
bool take(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size()) return false;
  for (size_t i = 0; i < prefix.size(); ++i) {
    const char c = text[i];
    if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != prefix[i]) return false;
  }
  text.remove_prefix(prefix.size());
  return true;
}

// Reads "", ":N" or "(N)".
std::optional<int32_t> parse_index(std::string_view text) {
  if (text.empty()) return 0;
  if (text.back() == ')' && take(text, "(")) {
    text.remove_suffix(1);
  } else if (!take(text, ":")) {
    return std::nullopt;
  }
  int32_t index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (error != std::errc() || end != text.data() + text.size() || text.front() == '-') return std::nullopt;
  return index;
}

std::optional<PlatformId> take_platform(std::string_view& text) {
#define DEVMAT_X(id, name, ...) \
  if (take(text, name)) return PlatformId::id;
  DEVMAT_GPU_PLATFORMS(DEVMAT_X)
#undef DEVMAT_X
  return std::nullopt;
}

PlatformId platform_from_environment() noexcept {
  try {
    const std::string setting = os::setting("DEVMAT_GPU_PLATFORM");
    std::string_view rest = setting;
    const PlatformId platform = take_platform(rest).value_or(PlatformId::kCuda);
    return rest.empty() ? platform : PlatformId::kUnknown;
  } catch (const std::bad_alloc&) {  // a platform's name is short enough to need no memory
    return PlatformId::kUnknown;
  }
}

}  // namespace

const char* to_string(PlatformId platform) noexcept {
#define DEVMAT_X(id, name, ...) \
  if (platform == PlatformId::id) return name;
  DEVMAT_GPU_PLATFORMS(DEVMAT_X)
#undef DEVMAT_X
  return platform == PlatformId::kCpu ? "cpu" : "unknown";
}

PlatformId gpu_platform() noexcept {
  static constinit std::atomic<PlatformId> known{PlatformId::kCpu};
  if (known.load(std::memory_order_relaxed) == PlatformId::kCpu) {
    known.store(platform_from_environment(), std::memory_order_relaxed);
  }
  return known.load(std::memory_order_relaxed);
}

Device Device::parse(std::string_view text) {
  std::string_view rest = text;
  take(rest, "/job:localhost/replica:0/task:0");
  take(rest, "/");
  take(rest, "device:");
  const std::optional<PlatformId> platform = take(rest, "cpu")   ? PlatformId::kCpu
                                             : take(rest, "gpu") ? gpu_platform()
                                                                 : take_platform(rest);
  if (const auto index = platform ? parse_index(rest) : std::nullopt) {
    if (platform == PlatformId::kCpu) return cpu();
    if (*index <= most_index(*platform)) return of(*platform, *index);
  }
  fail(Status::kInvalidArgument, "{} is not a device; write cpu, or gpu:N, cuda:N or vulkan:N with N from 0 to {}",
       quote(text), most_index(platform.value_or(gpu_platform())));
}

void Device::refuse(uint32_t value) {
  fail(Status::kInvalidArgument,
       "{} is not a device; get one from devmat_cpu(), devmat_try_gpu() or devmat_gpu() with an index of 0 or more",
       value);
}

std::string to_string(Device device) {
  if (device.is_cpu()) return "cpu";
  return format("{}:{}", device.platform() == gpu_platform() ? "gpu" : to_string(device.platform()), device.index());
}

}  // namespace devmat
