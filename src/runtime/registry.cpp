#include "runtime/registry.hpp"

#include <algorithm>
#include <span>

#include "backend/cpu/backend.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/error.hpp"
#include "core/memory/allocator.hpp"
#include "os/environment.hpp"
#include "os/float_mode.hpp"

#ifdef DEVMAT_WITH_CUDA
#include "backend/cuda/platform.hpp"
#endif
#ifdef DEVMAT_WITH_VULKAN
#include "backend/vulkan/platform.hpp"
#endif

namespace devmat::runtime {
namespace {

// Null if this build lacks it.
Platform* find_platform([[maybe_unused]] PlatformId id) {
#ifdef DEVMAT_WITH_CUDA
  if (id == PlatformId::kCuda) return &cuda::platform();
#endif
#ifdef DEVMAT_WITH_VULKAN
  if (id == PlatformId::kVulkan) return &vulkan::platform();
#endif
  return nullptr;
}

std::string why_it_is_missing(PlatformId id) {
  if (id == PlatformId::kUnknown) {
    return format("DEVMAT_GPU_PLATFORM is {}; set it to cuda or vulkan, or unset it.",
                  quote(os::setting("DEVMAT_GPU_PLATFORM")));
  }
  if (id == PlatformId::kVulkan) {
    return "This build of devmat has no Vulkan back end. Install glslc and Vulkan's headers, and build again with "
           "-DDEVMAT_VULKAN=ON.";
  }
#ifdef __APPLE__
  return "This is a Mac, which CUDA does not support. devmat runs on the CPU here.";
#else
  return "This build of devmat is for the CPU only. To use GPUs, install the CUDA toolkit (12 or later) and build "
         "again with -DDEVMAT_CUDA=ON.";
#endif
}

constinit std::atomic<uint32_t> default_value{Device::cpu().value()};

std::span<Backend* const> cards(PlatformId id = gpu_platform(), std::string* problem = nullptr) {
  Platform* platform = find_platform(id);
  if (platform != nullptr) return platform->cards(problem);
  if (problem != nullptr) *problem = why_it_is_missing(id);
  return {};
}

bool works(Backend& card) {
  try {
    card.default_stream();
    return true;
  } catch (const Error&) {  // the diagnosis has the reason
    return false;
  }
}

void add_working(PlatformId id, std::vector<Device>& devices) {
  for (Backend* card : cards(id)) {
    if (works(*card)) devices.push_back(card->device());
  }
}

// Our own cache counts as free, since an allocation would empty it. -1 if the card cannot say.
int64_t room_on(Backend& card) {
  try {
    return std::get<int64_t>(card.property("free_memory").value_or(-1)) +
           card.allocator().statistic("cached_bytes").value_or(0);
  } catch (const Error&) {
    return -1;
  }
}

}  // namespace

Backend& backend(Device device) {
  if (device.is_cpu()) return cpu::backend();
  std::string problem;  // of this attempt: a later one may succeed
  const std::span<Backend* const> all = cards(device.platform(), &problem);
  if (static_cast<size_t>(device.index()) < all.size()) return *all[device.index()];
  if (all.empty()) {
    fail(Status::kNoDevice,
         "there is no {}: this machine has 0 usable GPUs; devmat_try_gpu() falls back to the CPU. {}", device, problem);
  }
  fail(Status::kNoDevice, "there is no {}: this machine has {} GPU{}; devmat_try_gpu() falls back to the CPU", device,
       all.size(),
       all.size() == 1 ? format(", {}", all[0]->device())
                       : format("s, {} to {}", all[0]->device(), all.back()->device()));
}

int32_t num_gpus() noexcept {
  const os::DefaultFloatMode mode;  // for the driver, and the threads that it starts
  try {
    if (Platform* platform = find_platform(gpu_platform())) return platform->count();
  } catch (const std::exception&) {  // out of host memory: the next call asks again
  }
  return 0;
}

Device try_gpu(int32_t index) noexcept {
  const os::DefaultFloatMode mode;
  try {
    if (index >= 0 && static_cast<size_t>(index) < cards().size() && works(*cards()[index])) return Device::gpu(index);
  } catch (const std::exception&) {
  }
  return Device::cpu();
}

std::vector<Device> try_all_gpus() {
  std::vector<Device> devices;
  add_working(gpu_platform(), devices);
  if (devices.empty()) devices.push_back(Device::cpu());
  return devices;
}

std::vector<Device> list_devices() {
  std::vector<Device> devices = {Device::cpu()};
#define DEVMAT_X(id, ...) add_working(PlatformId::id, devices);
  DEVMAT_GPU_PLATFORMS(DEVMAT_X)
#undef DEVMAT_X
  return devices;
}

Device best_device(size_t bytes) noexcept {
  const os::DefaultFloatMode mode;
  try {
    std::vector<std::pair<int64_t, Backend*>> rooms;
    for (Backend* card : cards()) rooms.emplace_back(room_on(*card), card);
    std::stable_sort(rooms.begin(), rooms.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
    const auto enough = [&](int64_t room) { return room >= 0 && static_cast<size_t>(room) >= bytes; };
    for (const auto& [room, card] : rooms) {
      // Starting a card takes some of its memory, so ask again.
      if (enough(room) && works(*card) && enough(room_on(*card))) return card->device();
    }
  } catch (const std::exception&) {
  }
  return Device::cpu();
}

std::string gpu_diagnosis() {
  Platform* platform = find_platform(gpu_platform());
  return platform != nullptr ? platform->diagnosis() : why_it_is_missing(gpu_platform());
}

CollectiveLibrary* collective_library(std::span<const Device> devices) {
  const PlatformId id = devices[0].platform();
  const bool alike =
      std::all_of(devices.begin(), devices.end(), [&](Device device) { return device.platform() == id; });
  Platform* platform = alike ? find_platform(id) : nullptr;
  return platform != nullptr ? platform->collective_library() : nullptr;
}

Device default_device() noexcept { return Device::unchecked(default_value.load(std::memory_order_relaxed)); }

void set_default_device(Device device) {
  backend(device).default_stream();
  default_value.store(device.value(), std::memory_order_relaxed);
}

int32_t num_threads() { return cpu::num_threads(); }

void set_num_threads(int32_t count) { cpu::set_num_threads(count); }

}  // namespace devmat::runtime
