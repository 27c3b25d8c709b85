#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

// The names are keys of devmat_device_get_int().
#define DEVMAT_COUNTERS(X) X(transfers_in) X(transfers_out) X(bytes_in) X(bytes_out) X(host_waits)

namespace devmat {

enum class Counter {
#define DEVMAT_X(name) name,
  DEVMAT_COUNTERS(DEVMAT_X)
#undef DEVMAT_X
};

// What a device has done that could stall a loop.
class Counters {
 public:
  void add(Counter counter, int64_t amount = 1) noexcept {
    values_[static_cast<int>(counter)].fetch_add(amount, std::memory_order_relaxed);
  }

  std::optional<int64_t> find(std::string_view key) const noexcept {
    for (size_t i = 0; i < std::size(kKeys); ++i) {
      if (key == kKeys[i]) return values_[i].load(std::memory_order_relaxed);
    }
    return std::nullopt;
  }

  void reset() noexcept {
    for (auto& value : values_) value.store(0, std::memory_order_relaxed);
  }

 private:
#define DEVMAT_X(name) #name,
  static constexpr std::string_view kKeys[] = {DEVMAT_COUNTERS(DEVMAT_X)};
#undef DEVMAT_X
  std::atomic<int64_t> values_[std::size(kKeys)] = {};
};

}  // namespace devmat
