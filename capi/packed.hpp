#pragma once

#include "core/packed.hpp"
#include "handles.hpp"

struct devmat_packed final {
  explicit devmat_packed(devmat::Packed packed) noexcept : value(std::move(packed)) {}
  const devmat::Packed value;
};
