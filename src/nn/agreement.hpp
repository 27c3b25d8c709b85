#pragma once

#include "dist/group.hpp"

namespace devmat::nn {

struct Setting {
  const char* name;
  uint64_t value;
};

// Fails in every process if a setting differs between any two, since their collectives would not match later.
void require_agreement(dist::Group& group, std::span<const Setting> settings);

}  // namespace devmat::nn
