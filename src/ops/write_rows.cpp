#include "ops/write_rows.hpp"

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {

void write_rows(const Tensor& tensor, const Tensor& indices, const Tensor& values, Stream* stream) {
  require_same_device(tensor, "t", values, "values");
  require_same_device(tensor, "t", indices, "indices");
  require_same_dtype(tensor, "t", values, "values");
  require_integer(indices.dtype(), "indices");
  require_writable(tensor, "t");
  if (tensor.ndim() == 0) fail(Status::kShape, "t has 0 dimensions, so it has no rows");
  Shape shape = indices.shape();
  for (int32_t d = 1; d < tensor.ndim(); ++d) shape.push_back(tensor.shape()[d]);
  if (!broadcasts_to(values.shape(), shape)) {
    fail(Status::kShape, "values is {}, which does not broadcast to the rows that indices names, {}", values.shape(),
         shape);
  }
  if (tensor.shape()[0] == 0 && indices.size() > 0) {
    fail(Status::kIndex, "t has shape {}, so it has no rows and every index is out of range", tensor.shape());
  }
  Stream& on = runtime::stream_for(tensor.device(), stream);
  if (indices.size() == 0 || tensor.size() == 0) return;
  checked_bytes(shape, tensor.dtype());

  const auto apart = [&](const Tensor& input) {
    return input.overlaps(tensor) ? clone(input, input.device(), &on) : input;
  };
  const Tensor list = contiguous(apart(indices), &on);
  const Tensor spread = broadcast_to(apart(values), shape);
  Shape listed = tensor.shape();
  listed[0] = list.size();
  std::optional<Tensor> rows = try_reshape(spread, listed);
  if (!rows) rows = reshape(contiguous(spread, &on), listed);
  on.submit(
      WriteRows{make_loop(line_starts(tensor, 0), line_starts(*rows, 0)), list.data(), list.size(), tensor.shape()[0],
                tensor.strides()[0], rows->strides()[0], item_size(tensor.dtype()), list.dtype()},
      {tensor.write(), rows->read(), list.read()});
}

}  // namespace devmat::ops
