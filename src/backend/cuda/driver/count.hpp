#pragma once

#include <cstdint>
#include <optional>

namespace devmat::cuda {

// How many usable cards CUDA would show, worked out from NVML and CUDA_VISIBLE_DEVICES without starting it. Nothing if
// only CUDA can tell.
std::optional<int32_t> count_without_starting();

}  // namespace devmat::cuda
