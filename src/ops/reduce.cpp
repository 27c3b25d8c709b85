#include "ops/reduce.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/math/accumulator.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

// Bit d is set if axis d is reduced.
uint32_t reduced_axes(const std::optional<Dims>& axes, const Shape& shape) {
  if (!axes) return ~0U;
  uint32_t mask = 0;
  for (const int64_t given : *axes) {
    const int32_t axis = checked_axis(given, shape);
    if ((mask >> axis & 1U) != 0) fail(Status::kInvalidArgument, "axes {} name axis {} twice", *axes, axis);
    mask |= 1U << axis;
  }
  return mask;
}

Dims pick(const Dims& dims, uint32_t mask) {
  Dims picked;
  for (int32_t d = 0; d < dims.size(); ++d) {
    if ((mask >> d & 1U) != 0) picked.push_back(dims[d]);
  }
  return picked;
}

Tensor pick(const Tensor& x, uint32_t mask) { return x.view(pick(x.shape(), mask), pick(x.strides(), mask)); }

DType result_dtype(ReduceOp op, DType dtype) {
  if (gives_index(op)) return DType::kInt64;
  if (is_float(dtype) || op == ReduceOp::kMin || op == ReduceOp::kMax) return dtype;
  return op == ReduceOp::kSum || op == ReduceOp::kProd ? sum_dtype(dtype) : DType::kFloat64;
}

Tensor softmax(const Tensor& x, int64_t given_axis, bool log, Stream* stream, const Tensor* into) {
  require_float(x.dtype(), "x");
  const int32_t axis = checked_axis(given_axis, x.shape());
  Stream& on = runtime::stream_for(x.device(), stream);
  Tensor result = result_for(into, x.shape(), x.dtype(), on);
  if (result.size() == 0) return result;
  const auto run = [&](const Tensor& to, const Tensor& from) {
    const Loop<2> rows = make_loop(line_starts(to, axis), line_starts(from, axis));
    on.submit(Softmax{rows, x.shape()[axis], x.dtype(), log}, {to.write(), from.read()});
  };
  // A tiled copy there and back costs less than three passes along a stride.
  if (!has_dense_lines(result, axis)) {
    const Tensor dense = copy_with_dense_lines(x, axis, on);
    run(dense, dense);
    copy(result, dense, &on);
  } else if (!has_dense_lines(x, axis)) {
    copy(result, x, &on);
    run(result, result);
  } else {
    run(result, unaliased(x, result, on));
  }
  return result;
}

}  // namespace

Tensor reduce(ReduceOp op, const Tensor& x, const std::optional<Dims>& axes, bool keep_dims, Stream* stream,
              const Tensor* into) {
  const uint32_t reduced = reduced_axes(axes, x.shape());
  const Fold fold = fold_of(op);
  if (x.size() == 0 && (fold == Fold::kMin || fold == Fold::kMax) && element_count(pick(x.shape(), reduced)) == 0) {
    fail(Status::kShape, "x has shape {}, so there are no elements to choose from", x.shape());
  }
  Shape shape = keep_dims ? x.shape() : pick(x.shape(), ~reduced);
  for (int32_t d = 0; keep_dims && d < x.ndim(); ++d) {
    if ((reduced >> d & 1U) != 0) shape[d] = 1;
  }
  Stream& on = runtime::stream_for(x.device(), stream);
  Tensor result = result_for(into, shape, result_dtype(op, x.dtype()), on);
  if (x.size() == 0) {
    fill(result, op == ReduceOp::kMean || is_variance(op) ? NAN : op == ReduceOp::kProd ? 1 : 0, &on);
  } else if (result.overlaps(x)) {
    copy(result, reduce(op, x, axes, keep_dims, &on), &on);
  } else {
    const Tensor elements = pick(x, reduced);
    on.submit(Reduce{make_loop(pick(x, ~reduced), keep_dims ? pick(result, ~reduced) : result),
                     gives_index(op) ? row_major_loop(elements) : make_loop(elements), op, x.dtype(), result.dtype()},
              {result.write(), x.read()});
  }
  return result;
}

Tensor softmax(const Tensor& x, int64_t axis, Stream* stream, const Tensor* into) {
  return softmax(x, axis, false, stream, into);
}

Tensor log_softmax(const Tensor& x, int64_t axis, Stream* stream, const Tensor* into) {
  return softmax(x, axis, true, stream, into);
}

Tensor cumulative_sum(const Tensor& x, int64_t given_axis, Stream* stream, const Tensor* into) {
  const int32_t axis = checked_axis(given_axis, x.shape());
  Stream& on = runtime::stream_for(x.device(), stream);
  Tensor result = result_for(into, x.shape(), sum_dtype(x.dtype()), on);
  if (result.size() == 0) return result;
  const Tensor input = unaliased(x, result, on);
  on.submit(Scan{make_loop(line_starts(result, axis), line_starts(input, axis)),
                 x.shape()[axis],
                 {result.strides()[axis], input.strides()[axis]},
                 x.dtype(),
                 result.dtype()},
            {result.write(), input.read()});
  return result;
}

}  // namespace devmat::ops
