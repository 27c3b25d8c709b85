#pragma once

#include "ops/results.hpp"

namespace devmat::ops {

Tensor gather_rows(const Tensor& tensor, const Tensor& indices, Stream* stream, const Tensor* into = nullptr);

}  // namespace devmat::ops
