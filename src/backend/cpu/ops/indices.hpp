#pragma once

#include "backend/cpu/ops/stage.hpp"
#include "core/streams/fault.hpp"

namespace devmat::cpu {

// Indices are staged as int64, this many at a time.
inline constexpr int64_t kIndexBlock = 512;

// Reports the first that does not name one of `rows` rows, from either end.
void check_indices(const Line& indices, int64_t count, int64_t rows, Fault::Kind kind);

}  // namespace devmat::cpu
