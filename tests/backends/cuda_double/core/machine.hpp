#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

// The pretended machine. Cards are numbered in CUDA's default order; the bus, and so NVML, has them in reverse.
namespace cuda_double {

struct Card {
  int number;

  std::string name() const;
  std::array<unsigned char, 16> uuid() const;
  std::string uuid_text() const;
  int bus() const;
  int capability() const;  // 10 × major + minor
  uint64_t total_bytes() const;
  uint64_t foreign_bytes() const;  // held by another process
  uint64_t& own_bytes() const;     // held by this one
  uint64_t free_bytes() const;
};

int card_count();
int driver_version();

// The cards that CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER leave, in their order. A card may be there twice.
std::vector<Card> visible_cards();

}  // namespace cuda_double
