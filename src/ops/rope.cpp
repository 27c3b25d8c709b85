#include "ops/rope.hpp"

#include <cmath>

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/composed.hpp"
#include "ops/sequence.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

void check_rope(const Tensor& x, const Tensor& positions, const Tensor* factors, double base) {
  require_same_device(x, "x", positions, "positions");
  require_float(x.dtype(), "x");
  require_integer(positions.dtype(), "positions");
  if (x.ndim() == 0 || x.shape().back() % 2 != 0) {
    fail(Status::kShape, "x is {}; its last size must be even, since elements turn in pairs", x.shape());
  }
  const Shape rows = x.shape().first(x.ndim() - 1);
  if (!broadcasts_to(positions.shape(), rows)) {
    fail(Status::kShape, "positions is {}, which does not broadcast to the rows of x, {}", positions.shape(), rows);
  }
  if (!(base > 0) || std::isinf(base))
    fail(Status::kInvalidArgument, "base is {}; it must be positive and finite", base);
  if (factors == nullptr) return;
  require_same_device(x, "x", *factors, "factors");
  if (factors->dtype() != DType::kFloat32) {
    fail(Status::kDType, "factors is {}, not float32; convert it with devmat_tensor_cast()", factors->dtype());
  }
  if (factors->shape() != Shape{x.shape().back() / 2}) {
    fail(Status::kShape, "factors is {} and x is {}; factors must be {}, one for each pair", factors->shape(),
         x.shape(), Shape{x.shape().back() / 2});
  }
}

Rope rope_command(const Tensor& to, const Tensor& x, const Tensor& positions, const Tensor* factors, double base,
                  bool interleaved) {
  const Shape rows = x.shape().first(x.ndim() - 1);
  const Strides steps = broadcast_strides(positions, rows);
  Shape distinct = rows;
  Shape heads = rows;
  for (int32_t d = 0; d < rows.size(); ++d) (steps[d] == 0 ? distinct : heads)[d] = 1;
  const auto over = [](const Tensor& t, const Shape& shape) { return t.view(shape, t.strides().first(shape.size())); };
  return {make_loop(over(to, distinct), over(x, distinct), positions.view(distinct, steps)),
          make_loop(over(to, heads), over(x, heads)),
          factors != nullptr ? reinterpret_cast<const float*>(factors->data()) : nullptr,
          x.shape().back() / 2,
          base,
          x.dtype(),
          positions.dtype(),
          interleaved};
}

}  // namespace

void composed_rope(const Tensor& x, const Tensor& positions, const Tensor* factors, double base, bool interleaved,
                   const Tensor& result, Stream& stream) {
  using enum BinaryOp;
  const Composer c(stream, x.dtype());
  const Composer exact(stream, stream.backend().has_float64() ? DType::kFloat64 : DType::kFloat32);
  const int64_t pairs = x.shape().back() / 2;
  const auto count = static_cast<double>(pairs);
  Tensor frequencies = c(kPower, base, c(kDivide, arange(0, count, 1, exact.dtype(), x.device(), &stream), -count));
  if (factors != nullptr) frequencies = c(kDivide, frequencies, exact.widened(*factors));
  Shape column = positions.shape();
  column.push_back(1);
  const Tensor angles = c(kMultiply, reshape(exact.widened(positions), column), frequencies);
  const Tensor cosines = c.widened(c(UnaryOp::kCos, angles));
  const Tensor sines = c.widened(c(UnaryOp::kSin, angles));

  const auto half = [&](const Tensor& t, int64_t which) {
    return interleaved ? slice(t, -1, which, 2 * pairs, 2) : slice(t, -1, which * pairs, (which + 1) * pairs);
  };
  const Tensor a = c.widened(half(x, 0));
  const Tensor b = c.widened(half(x, 1));
  const Tensor first = c(kSubtract, c(kMultiply, a, cosines), c(kMultiply, b, sines));
  c.store(c(kAdd, c(kMultiply, b, cosines), c(kMultiply, a, sines)), half(result, 1));
  c.store(first, half(result, 0));
}

Tensor rope(const Tensor& x, const Tensor& positions, const Tensor* factors, double base, bool interleaved,
            Stream* stream, const Tensor* into) {
  check_rope(x, positions, factors, base);
  Stream& on = runtime::stream_for(x.device(), stream);
  Tensor result = result_for(into, x.shape(), x.dtype(), on);
  if (result.size() == 0) return result;
  const int32_t last = x.ndim() - 1;
  const bool direct = has_dense_lines(result, last) && !result.overlaps(positions) &&
                      (factors == nullptr || !result.overlaps(*factors));
  const Tensor to = direct ? result : empty(x.shape(), x.dtype(), on);
  const Tensor from = has_dense_lines(x, last) ? unaliased(x, to, on) : clone(x, x.device(), &on);
  const Tensor list = factors != nullptr ? contiguous(*factors, &on) : positions;
  const Command command = rope_command(to, from, positions, factors != nullptr ? &list : nullptr, base, interleaved);
  if (on.backend().runs(command)) {
    on.submit(command, {to.write(), from.read(), positions.read(), list.read()});
  } else {
    composed_rope(from, positions, factors, base, interleaved, to, on);
  }
  if (!direct) copy(result, to, &on);
  return result;
}

}  // namespace devmat::ops
