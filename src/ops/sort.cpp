#include "ops/sort.hpp"

#include "core/error.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

// One of the two results may be null.
void rank(const Tensor& x, int32_t axis, bool smallest, const Tensor* wanted_values, const Tensor* wanted_indices,
          Stream& on) {
  const Tensor& values = wanted_values != nullptr ? *wanted_values : *wanted_indices;
  const Tensor& indices = wanted_indices != nullptr ? *wanted_indices : values;
  if (values.size() == 0) return;
  const bool usable = has_dense_lines(x, axis) && !x.overlaps(values) && !x.overlaps(indices);
  const Tensor input = usable ? x : copy_with_dense_lines(x, axis, on);
  TopK top{make_loop(line_starts(values, axis), line_starts(indices, axis), line_starts(input, axis)),
           x.shape()[axis],
           values.shape()[axis],
           values.strides()[axis],
           indices.strides()[axis],
           x.dtype(),
           smallest};
  if (wanted_values == nullptr) top.rows.data[0] = nullptr;
  if (wanted_indices == nullptr) top.rows.data[1] = nullptr;
  on.submit(top, {values.write(), indices.write(), input.read()});
}

}  // namespace

Ranked top_k(const Tensor& x, int64_t k, int64_t given_axis, bool smallest, Stream* stream, const Ranked* into) {
  const int32_t axis = checked_axis(given_axis, x.shape());
  const int64_t length = x.shape()[axis];
  if (k < 0 || k > length) {
    fail(Status::kShape, "k is {}; it must be from 0 to {}, the size of axis {} of {}", k, length, axis, x.shape());
  }
  Shape shape = x.shape();
  shape[axis] = k;
  Stream& on = runtime::stream_for(x.device(), stream);
  Ranked result{result_for(into != nullptr ? &into->values : nullptr, shape, x.dtype(), on, "values"),
                result_for(into != nullptr ? &into->indices : nullptr, shape, DType::kInt64, on, "indices")};
  const Tensor& values = result.values;
  const Tensor& indices = result.indices;
  if (values.overlaps(indices)) fail(Status::kInvalidArgument, "values and indices overlap; give each its own memory");
  rank(x, axis, smallest, &values, &indices, on);
  return result;
}

Tensor sort(const Tensor& x, int64_t axis, bool descending, Stream* stream, const Tensor* into) {
  Stream& on = runtime::stream_for(x.device(), stream);
  Tensor values = result_for(into, x.shape(), x.dtype(), on);
  rank(x, checked_axis(axis, x.shape()), !descending, &values, nullptr, on);
  return values;
}

Tensor argsort(const Tensor& x, int64_t axis, bool descending, Stream* stream, const Tensor* into) {
  Stream& on = runtime::stream_for(x.device(), stream);
  Tensor indices = result_for(into, x.shape(), DType::kInt64, on);
  rank(x, checked_axis(axis, x.shape()), !descending, nullptr, &indices, on);
  return indices;
}

}  // namespace devmat::ops
