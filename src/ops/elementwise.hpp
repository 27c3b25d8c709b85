#pragma once

#include "ops/results.hpp"

namespace devmat::ops {

Tensor cast(const Tensor& x, DType dtype, Stream* stream, const Tensor* into = nullptr);
Tensor unary(UnaryOp op, const Tensor& x, Stream* stream, const Tensor* into = nullptr);
Tensor binary(BinaryOp op, const Tensor& a, const Tensor& b, Stream* stream, const Tensor* into = nullptr);
Tensor binary(BinaryOp op, const Tensor& a, double b, Stream* stream, const Tensor* into = nullptr);
Tensor binary(BinaryOp op, double a, const Tensor& b, Stream* stream, const Tensor* into = nullptr);
Tensor clip(const Tensor& x, double low, double high, Stream* stream, const Tensor* into = nullptr);
Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b, Stream* stream, const Tensor* into = nullptr);

}  // namespace devmat::ops
