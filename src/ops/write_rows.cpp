#include "ops/write_rows.hpp"

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/elementwise.hpp"
#include "ops/sort.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

// Checks the arguments. Unless there is nothing to do, it calls submit(command, the indices as a list, values, stream).
template <class Submit>
void scatter(const Tensor& tensor, const Tensor& indices, const Tensor& values, Stream* stream, const Submit& submit) {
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
  submit(WriteRows{make_loop(line_starts(tensor, 0), line_starts(*rows, 0)), list.data(), list.size(),
                   tensor.shape()[0], tensor.strides()[0], rows->strides()[0], item_size(tensor.dtype()), list.dtype()},
         list, *rows, on);
}

}  // namespace

void write_rows(const Tensor& tensor, const Tensor& indices, const Tensor& values, Stream* stream) {
  scatter(tensor, indices, values, stream,
          [&](const WriteRows& write, const Tensor& list, const Tensor& rows, Stream& on) {
            on.submit(write, {tensor.write(), rows.read(), list.read()});
          });
}

void add_rows(const Tensor& tensor, const Tensor& indices, const Tensor& values, Stream* stream) {
  scatter(tensor, indices, values, stream,
          [&](const WriteRows& write, const Tensor& list, const Tensor& rows, Stream& on) {
            AddRows add{write, tensor.dtype(), nullptr, nullptr};
            if (!is_half(add.dtype) && on.backend().runs(add))
              return on.submit(add, {tensor.write(), rows.read(), list.read()});
            // With each row's values together, no two threads add to one element, and its sum is rounded once.
            const Tensor targets = cast(reshape(list, {write.count}), DType::kInt64, &on);
            binary(BinaryOp::kRemainder, targets, static_cast<double>(write.rows), &on, &targets);
            const Ranked sorted = top_k(targets, write.count, 0, true, &on);
            add.order = reinterpret_cast<const int64_t*>(sorted.indices.data());
            add.sorted_rows = reinterpret_cast<const int64_t*>(sorted.values.data());
            on.submit(add, {tensor.write(), rows.read(), list.read(), sorted.indices.read(), sorted.values.read()});
          });
}

}  // namespace devmat::ops
