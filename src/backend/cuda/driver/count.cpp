#include "backend/cuda/driver/count.hpp"

#include <algorithm>
#include <charconv>

#include "backend/cuda/driver/nvml.hpp"
#include "backend/cuda/kernels/fatbin.hpp"
#include "os/environment.hpp"

namespace devmat::cuda {
namespace {

using Cards = std::vector<nvml::Listing>;

// The card that one entry names: an index, or a UUID's unique prefix.
std::optional<size_t> find_entry(std::string_view entry, const Cards& cards) {
  if (entry.starts_with("GPU-")) {
    const auto named = [&](const nvml::Listing& card) { return card.uuid.starts_with(entry); };
    if (std::count_if(cards.begin(), cards.end(), named) != 1) return std::nullopt;
    return std::find_if(cards.begin(), cards.end(), named) - cards.begin();
  }
  size_t index = 0;
  const auto error = std::from_chars(entry.data(), entry.data() + entry.size(), index).ec;
  if (error != std::errc() || index >= cards.size()) return std::nullopt;
  return index;
}

}  // namespace

std::optional<int32_t> count_without_starting() {
  const std::optional<Cards> cards = nvml::list_cards();
  if (!cards || std::any_of(cards->begin(), cards->end(), [](const auto& card) { return card.partitioned; })) {
    return std::nullopt;
  }
  const auto usable = [](const nvml::Listing& card) { return card.architecture >= oldest_architecture(); };
  const auto all = static_cast<int32_t>(std::count_if(cards->begin(), cards->end(), usable));
  const std::optional<std::string> visible = os::variable("CUDA_VISIBLE_DEVICES");
  if (!visible || all == 0) return all;

  std::vector<size_t> named;
  bool by_index = false;
  bool by_uuid = false;
  for (std::string_view rest = *visible; !rest.empty();) {
    const std::string_view entry = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(rest.size(), entry.size() + 1));
    const bool is_uuid = entry.starts_with("GPU-");
    const bool plain = is_uuid || entry.find_first_not_of("0123456789", entry.starts_with('-') ? 1 : 0) == entry.npos;
    if (!plain) return std::nullopt;  // how the driver reads spaces and the like is not documented
    const auto card = find_entry(entry, *cards);
    if (!card) break;  // an invalid entry hides all that follow
    if (std::find(named.begin(), named.end(), *card) != named.end()) return std::nullopt;
    (is_uuid ? by_uuid : by_index) = true;
    named.push_back(*card);
  }
  // NVML's indices are not CUDA's, which matters if the cards differ or UUIDs are mixed in.
  if (by_index && (by_uuid || static_cast<size_t>(all) != cards->size())) return std::nullopt;
  return static_cast<int32_t>(std::count_if(named.begin(), named.end(), [&](size_t i) { return usable((*cards)[i]); }));
}

}  // namespace devmat::cuda
