#include "backend/vulkan/platform.hpp"

#include <algorithm>
#include <cstdlib>

#include "backend/vulkan/card.hpp"
#include "core/error.hpp"

namespace devmat::vulkan {
namespace {

struct Machine {
  Machine() {
    for (VkPhysicalDevice handle : instance.physical_devices) {
      const auto index = static_cast<int32_t>(cards.size());
      cards.push_back(owned.emplace_back(std::make_unique<Card>(index, instance, handle)).get());
    }
  }

  Instance instance;
  std::vector<std::unique_ptr<Card>> owned;
  std::vector<Backend*> cards;
};

constinit os::Lazy<Machine> machine;

// A driver's own exit handlers do not expect work in flight. This one is later than theirs, so it runs first.
void close_cards() {
  if (const Machine* started = machine.peek()) {
    for (const auto& card : started->owned) card->close();
  }
}

std::string describe(Card& card) {
  try {
    card.default_stream();
    const PhysicalDevice& device = card.physical();
    const bool software = device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    return format("{} ({}) works{}{}.", card.device(), device.properties.deviceName,
                  device.has_float64 ? "" : ", but has no float64",
                  software ? "; it is a software driver, and slower than devmat's own CPU code" : "");
  } catch (const Error& error) {
    return error.what();
  }
}

class VulkanPlatform final : public Platform {
 public:
  int32_t count() override {
    const std::vector<Backend*>& all = cards(nullptr);
    const auto may_work = [](Backend* card) { return static_cast<Card*>(card)->may_work(); };
    return static_cast<int32_t>(std::count_if(all.begin(), all.end(), may_work));
  }

  // A failure to start is not kept, since the driver may have been short of memory.
  const std::vector<Backend*>& cards(std::string* problem) override {
    try {
      const auto start = [] {
        auto* started = new Machine();
        std::atexit(close_cards);
        return started;
      };
      return machine.get(start).cards;
    } catch (const Error& error) {
      if (problem != nullptr) *problem = error.what();
      return none_;
    }
  }

  std::string diagnosis() override {
    std::string text;
    if (cards(&text).empty()) return text;
    text = format("The Vulkan loader is {}.", machine.peek()->instance.loader_path);
    for (const auto& card : machine.peek()->owned) text += format("\n{}", describe(*card));
    return text;
  }

 private:
  const std::vector<Backend*> none_{};
};

}  // namespace

Platform& platform() {
  static constinit os::Lazy<VulkanPlatform> instance;
  return instance.get();
}

}  // namespace devmat::vulkan
