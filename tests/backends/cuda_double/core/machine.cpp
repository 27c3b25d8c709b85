#include "core/machine.hpp"

#include <cuda.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "core/call.hpp"

namespace cuda_double {
namespace {

std::optional<Card> find_card(const std::string& entry, const std::vector<Card>& cards) {
  if (entry.starts_with("GPU-")) {
    const auto named = [&](Card card) { return card.uuid_text().starts_with(entry); };
    if (std::count_if(cards.begin(), cards.end(), named) != 1) return std::nullopt;
    return *std::find_if(cards.begin(), cards.end(), named);
  }
  char* end = nullptr;
  const size_t index = strtoull(entry.c_str(), &end, 10);
  if (entry.empty() || *end != '\0' || index >= cards.size()) return std::nullopt;
  return cards[index];
}

}  // namespace

std::string Card::name() const { return text("test double %d", number); }

std::array<unsigned char, 16> Card::uuid() const {
  std::array<unsigned char, 16> bytes{};
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<unsigned char>(0xD0 + number + 0x11 * i);
  return bytes;
}

std::string Card::uuid_text() const {
  std::string result = "GPU";
  int i = 0;
  for (const unsigned char byte : uuid()) {
    result += text(i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-%02x" : "%02x", byte);
    ++i;
  }
  return result;
}

int Card::bus() const { return 0x80 - number; }
int Card::capability() const { return static_cast<int>(number_setting("CAPABILITY", 80, number)); }
uint64_t Card::total_bytes() const { return number_setting("MEMORY_MIB", 4096, number) << 20; }
uint64_t Card::foreign_bytes() const { return number_setting("USED_MIB", 0, number) << 20; }

uint64_t& Card::own_bytes() const {
  static uint64_t bytes[kMaxGpus];
  return bytes[number];
}

uint64_t Card::free_bytes() const { return total_bytes() - std::min(total_bytes(), foreign_bytes() + own_bytes()); }

int card_count() { return static_cast<int>(std::clamp<int64_t>(number_setting("GPUS", 2), 0, kMaxGpus)); }
int driver_version() { return static_cast<int>(number_setting("DRIVER_VERSION", CUDA_VERSION)); }

std::vector<Card> visible_cards() {
  std::vector<Card> cards(card_count());
  for (int i = 0; i < card_count(); ++i) cards[i].number = i;
  const char* order = getenv("CUDA_DEVICE_ORDER");
  if (order != nullptr && order == std::string("PCI_BUS_ID")) std::reverse(cards.begin(), cards.end());

  const char* filter = getenv("CUDA_VISIBLE_DEVICES");
  if (filter == nullptr) return cards;
  std::vector<Card> visible;
  const std::string list = filter + std::string(",");
  for (size_t start = 0; start < list.size(); start = list.find(',', start) + 1) {
    const std::optional<Card> card = find_card(list.substr(start, list.find(',', start) - start), cards);
    if (!card) break;
    visible.push_back(*card);
  }
  return visible;
}

}  // namespace cuda_double
