#pragma once

#include "ops/results.hpp"

namespace devmat::ops {

struct Ranked {
  Tensor values;
  Tensor indices;
};

Ranked top_k(const Tensor& x, int64_t k, int64_t axis, bool smallest, Stream* stream, const Ranked* into = nullptr);

Tensor sort(const Tensor& x, int64_t axis, bool descending, Stream* stream, const Tensor* into = nullptr);
Tensor argsort(const Tensor& x, int64_t axis, bool descending, Stream* stream, const Tensor* into = nullptr);

}  // namespace devmat::ops
