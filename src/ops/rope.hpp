#pragma once

#include "ops/results.hpp"

namespace devmat::ops {

// The factors may be null.
Tensor rope(const Tensor& x, const Tensor& positions, const Tensor* factors, double base, bool interleaved,
            Stream* stream, const Tensor* into = nullptr);

}  // namespace devmat::ops
