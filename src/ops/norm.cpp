#include "ops/norm.hpp"

#include <cmath>

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/composed.hpp"
#include "ops/reduce.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

Tensor norm(bool centred, const Tensor& x, const Tensor* weight, const Tensor* bias, double epsilon, Stream* stream,
            const Tensor* into) {
  check_norm_operands(x, weight, bias);
  if (!(epsilon >= 0) || std::isinf(epsilon)) {
    fail(Status::kInvalidArgument, "epsilon is {}; it must be finite and not negative, such as 1e-5", epsilon);
  }
  Stream& on = runtime::stream_for(x.device(), stream);
  Tensor result = result_for(into, x.shape(), x.dtype(), on);
  if (result.size() == 0) return result;
  const int64_t width = x.shape().back();
  const int64_t rows = x.size() / width;
  const Tensor input = contiguous(x, &on);
  const Tensor gain = weight != nullptr ? contiguous(*weight, &on) : full({width}, 1, x.dtype(), x.device(), &on);
  const Tensor shift = bias != nullptr ? contiguous(*bias, &on) : gain;
  const bool direct =
      result.contiguous() && !result.overlaps(input) && !result.overlaps(gain) && !result.overlaps(shift);
  const Tensor to = direct ? result : empty(x.shape(), x.dtype(), on);
  const Command command =
      centred ? Command(LayerNorm{to.data(), input.data(), gain.data(), bias != nullptr ? shift.data() : nullptr, rows,
                                  width, epsilon, x.dtype()})
              : Command(RmsNorm{to.data(), input.data(), gain.data(), rows, width, epsilon, x.dtype()});
  if (on.backend().runs(command)) {
    on.submit(command, {to.write(), input.read(), gain.read(), shift.read()});
  } else {
    composed_norm(centred, input, gain, bias, epsilon, to, on);
  }
  if (!direct) copy(result, to, &on);
  return result;
}

}  // namespace

void composed_norm(bool centred, const Tensor& x, const Tensor& weight, const Tensor* bias, double epsilon,
                   const Tensor& result, Stream& stream) {
  using enum BinaryOp;
  const Composer c(stream, x.dtype());
  const auto over_rows = [&](ReduceOp op, const Tensor& t) { return reduce(op, t, Dims{-1}, true, &stream); };
  Tensor y = c.widened(x);
  if (centred) {
    y = c(kSubtract, y, slice(y, -1, 0, 1));  // a large common offset then costs no digits
    y = c(kSubtract, y, over_rows(ReduceOp::kMean, y));
  }
  // In units that keep the squares in range.
  const Tensor unit = c(kMaximum, over_rows(ReduceOp::kMax, c(UnaryOp::kAbs, y)), std::sqrt(epsilon));
  y = c(kDivide, y, unit);
  const Tensor least = c(kDivide, std::sqrt(epsilon), unit);
  const Tensor square = c(kAdd, over_rows(ReduceOp::kMean, c(kMultiply, y, y)), c(kMultiply, least, least));
  y = c(kMultiply, c(kDivide, y, c(UnaryOp::kSqrt, square)), c.widened(weight));
  c.store(bias != nullptr ? c(kAdd, y, c.widened(*bias)) : y, result);
}

void check_norm_operands(const Tensor& x, const Tensor* weight, const Tensor* bias) {
  require_float(x.dtype(), "x");
  const Shape row{x.shape()[checked_axis(-1, x.shape())]};
  for (const auto& [operand, name] : {std::pair(weight, "weight"), std::pair(bias, "bias")}) {
    if (operand == nullptr) continue;
    require_same_device(x, "x", *operand, name);
    require_same_dtype(x, "x", *operand, name);
    if (operand->shape() != row) {
      fail(Status::kShape, "x is {} and {} is {}; {} must be {}", x.shape(), name, operand->shape(), name, row);
    }
  }
}

Tensor rms_norm(const Tensor& x, const Tensor* weight, double epsilon, Stream* stream, const Tensor* into) {
  return norm(false, x, weight, nullptr, epsilon, stream, into);
}

Tensor layer_norm(const Tensor& x, const Tensor* weight, const Tensor* bias, double epsilon, Stream* stream,
                  const Tensor* into) {
  return norm(true, x, weight, bias, epsilon, stream, into);
}

}  // namespace devmat::ops
