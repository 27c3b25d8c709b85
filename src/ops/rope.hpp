#pragma once

#include "ops/results.hpp"

namespace devmat::ops {

// The factors may be null.
Tensor rope(const Tensor& x, const Tensor& positions, const Tensor* factors, double base, bool interleaved,
            Stream* stream, const Tensor* into = nullptr);

// The same from elementwise operations, once checked. x either is the result or does not overlap it.
void composed_rope(const Tensor& x, const Tensor& positions, const Tensor* factors, double base, bool interleaved,
                   const Tensor& result, Stream& stream);

}  // namespace devmat::ops
