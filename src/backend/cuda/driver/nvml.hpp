#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/backend.hpp"

// NVML reads a card without starting CUDA. It may be absent, and a card may lack any reading. Cards go by their UUID,
// since NVML's order is not CUDA's.
namespace devmat::cuda::nvml {

struct Listing {
  std::string uuid;
  int architecture;  // 10 × major + minor
  bool partitioned;  // MIG
};

// Every card of the machine, visible to CUDA or not; nothing if NVML cannot tell.
std::optional<std::vector<Listing>> list_cards();

// The keys of devmat/device.h that come from NVML, and free_memory.
std::optional<Property> reading(const std::string& uuid, std::string_view key);
std::optional<std::vector<ProcessMemory>> processes(const std::string& uuid);

// Why NVML cannot be used, or "".
std::string problem();

}  // namespace devmat::cuda::nvml
