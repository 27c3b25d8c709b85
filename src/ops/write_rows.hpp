#pragma once

#include "ops/results.hpp"

namespace devmat::ops {

// tensor[indices] = values
void write_rows(const Tensor& tensor, const Tensor& indices, const Tensor& values, Stream* stream);
void add_rows(const Tensor& tensor, const Tensor& indices, const Tensor& values, Stream* stream);

}  // namespace devmat::ops
