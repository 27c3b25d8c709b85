#pragma once

#include "ops/results.hpp"

// These read their result's size back.
namespace devmat::ops {

Tensor select_by_mask(const Tensor& tensor, const Tensor& mask, Stream* stream);
Tensor flatnonzero(const Tensor& x, Stream* stream);

}  // namespace devmat::ops
