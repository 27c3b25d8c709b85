#include "ops/gather.hpp"

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {

Tensor gather_rows(const Tensor& tensor, const Tensor& indices, Stream* stream, const Tensor* into) {
  require_same_device(tensor, "t", indices, "indices");
  require_integer(indices.dtype(), "indices");
  if (tensor.ndim() == 0) fail(Status::kShape, "t has 0 dimensions, so it has no rows");
  const int64_t rows = tensor.shape()[0];
  if (rows == 0 && indices.size() > 0) {
    fail(Status::kIndex, "t has shape {}, so it has no rows and every index is out of range", tensor.shape());
  }
  Shape shape = indices.shape();
  Strides index_strides = indices.strides();
  for (int32_t d = 1; d < tensor.ndim(); ++d) {
    shape.push_back(tensor.shape()[d]);
    index_strides.push_back(0);
  }
  Stream& on = runtime::stream_for(tensor.device(), stream);
  Tensor result = result_for(into, shape, tensor.dtype(), on);
  if (result.size() == 0) return result;

  // A copy, not new memory, so that a row which a GPU skips keeps its values.
  const Tensor to = result.overlaps(tensor) || result.overlaps(indices) ? clone(result, result.device(), &on) : result;
  on.submit(Gather{make_loop(to, line_starts(tensor, 0), indices.view(shape, index_strides)), rows, tensor.strides()[0],
                   item_size(tensor.dtype()), indices.dtype()},
            {to.write(), tensor.read(), indices.read()});
  if (to.data() != result.data()) copy(result, to, &on);
  return result;
}

}  // namespace devmat::ops
