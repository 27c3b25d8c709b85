#pragma once

#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"

namespace devmat::ops {

// The steps of a composed form, on one stream and in the dtype that `stored` is computed in.
class Composer {
 public:
  Composer(Stream& stream, DType stored) : stream_(&stream), dtype_(work_dtype(stored)) {}

  Stream* stream() const noexcept { return stream_; }
  DType dtype() const noexcept { return dtype_; }

  Tensor constant(double value) const { return full({}, value, dtype_, stream_->device(), stream_); }
  Tensor widened(const Tensor& x) const { return x.dtype() == dtype_ ? x : cast(x, dtype_, stream_); }
  void store(const Tensor& x, const Tensor& into) const { cast(x, into.dtype(), stream_, &into); }

  Tensor operator()(UnaryOp op, const Tensor& x) const { return unary(op, x, stream_); }
  template <class A, class B>
  Tensor operator()(BinaryOp op, const A& a, const B& b) const {
    return binary(op, a, b, stream_);
  }
  template <class A, class B>
  Tensor choose(const Tensor& condition, const A& a, const B& b) const {
    return where(condition, operand(a), operand(b), stream_);
  }

 private:
  static Tensor operand(const Tensor& x) { return x; }
  Tensor operand(double value) const { return constant(value); }

  Stream* stream_;
  DType dtype_;
};

}  // namespace devmat::ops
