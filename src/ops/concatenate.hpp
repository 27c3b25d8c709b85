#pragma once

#include <span>

#include "ops/results.hpp"

namespace devmat::ops {

Tensor concatenate(std::span<const Tensor* const> tensors, int64_t axis, Stream* stream, const Tensor* into = nullptr);

}  // namespace devmat::ops
