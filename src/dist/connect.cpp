#include "dist/connect.hpp"

#include <algorithm>
#include <array>

#include "dist/copies.hpp"
#include "runtime/properties.hpp"
#include "runtime/registry.hpp"

namespace devmat::dist {
namespace {

// Two processes may have been given one card, which no library of collectives takes.
bool cards_are_distinct(std::span<const Device> devices, Link& link, int64_t most_devices) {
  if (link.size() == 1) return true;
  std::vector<int64_t> own(most_devices);
  for (size_t i = 0; i < devices.size(); ++i) {
    own[i] = static_cast<int64_t>(std::hash<std::string>{}(runtime::text_property(devices[i], "uuid")) | 1);
  }
  std::vector<int64_t> all = link.gather(own);
  std::erase(all, 0);
  std::sort(all.begin(), all.end());
  return std::adjacent_find(all.begin(), all.end()) == all.end();
}

}  // namespace

Connection connect(std::span<const Device> devices, Link& link, double timeout, bool try_library) {
  std::vector<Backend*> backends;
  for (const Device device : devices) {
    backends.push_back(&runtime::backend(device));
    backends.back()->default_stream();
  }
  const bool wanted = try_library && (devices.size() > 1 || link.size() > 1);
  CollectiveLibrary* library = wanted ? runtime::collective_library(devices) : nullptr;

  const std::array<int64_t, 2> own = {std::ssize(devices), library != nullptr ? library->version() : 0};
  const std::vector<int64_t> all = link.gather(own);
  std::vector<int32_t> firsts = {0};
  int64_t most_devices = 0;
  for (size_t i = 0; i < all.size(); i += own.size()) {
    firsts.push_back(firsts.back() + static_cast<int32_t>(all[i]));
    most_devices = std::max(most_devices, all[i]);
    if (all[i + 1] != own[1]) library = nullptr;
  }
  const Ranks ranks{firsts[link.rank()], firsts.back()};
  if (library == nullptr || !cards_are_distinct(devices, link, most_devices)) {
    return {ranks, collective_by_copies(link, std::move(firsts))};
  }

  auto address = link.rank() == 0 ? library->new_address() : std::vector<std::byte>(library->address_size());
  link.broadcast(address, 0);
  return {ranks, library->connect(backends, ranks, address, timeout)};
}

}  // namespace devmat::dist
