#pragma once

#include "dist/group.hpp"

namespace devmat::nn {

struct Setting {
  const char* name;
  uint64_t value;
};

// Fails in every process if a setting differs between any two, since their collectives would not match later.
void require_agreement(dist::Group& group, std::span<const Setting> settings);

// After callbacks, which each process runs by itself: sets the flags that any process has set, and fails in all if the
// optimiser's hash differs. It waits for no device.
void merge_changes(dist::Group& group, uint64_t optimizer, std::vector<int64_t>& flags);

}  // namespace devmat::nn
