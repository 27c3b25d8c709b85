#include "ops/mask.hpp"

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
#include "ops/reduce.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

// The rows of `source` where the mask is true, or with no source their places.
Tensor compress(const Tensor* source, const Tensor& mask, Stream& on) {
  on.refuse_if_recording("a selection whose size depends on the values (where() keeps the size, and can be recorded)");
  Shape shape = {0};
  Strides strides = {0};
  for (int32_t d = mask.ndim(); source != nullptr && d < source->ndim(); ++d) {
    shape.push_back(source->shape()[d]);
    strides.push_back(source->strides()[d]);
  }
  to_host(reduce(ReduceOp::kSum, mask, std::nullopt, false, &on), &shape[0], sizeof(int64_t), &on);
  Tensor result = empty(shape, source != nullptr ? source->dtype() : DType::kInt64, on);
  if (result.size() == 0) return result;

  const Tensor& input = source != nullptr ? *source : mask;
  Compress command{row_major_loop(mask, input.view(mask.shape(), input.strides().first(mask.ndim()))),
                   make_loop(line_starts(result, 0), line_starts(input.view(shape, strides), 0)), shape[0],
                   item_size(result.dtype()), nullptr};
  if (source == nullptr) command.places.data[1] = nullptr;
  if (on.backend().runs(command)) {
    on.submit(command, {result.write(), mask.read(), input.read()});
  } else {
    const Tensor ranks = cumulative_sum(reshape(contiguous(mask, &on), {mask.size()}), 0, &on);
    command.ranks = reinterpret_cast<const int64_t*>(ranks.data());
    on.submit(command, {result.write(), mask.read(), input.read(), ranks.read()});
  }
  return result;
}

}  // namespace

Tensor select_by_mask(const Tensor& tensor, const Tensor& mask, Stream* stream) {
  require_same_device(tensor, "t", mask, "mask");
  if (mask.dtype() != DType::kBool) {
    fail(Status::kDType, "mask is {}, not bool; convert it with devmat_tensor_cast()", mask.dtype());
  }
  if (mask.ndim() > tensor.ndim() || tensor.shape().first(mask.ndim()) != mask.shape()) {
    fail(Status::kShape, "mask has shape {}, which is not that of the first axes of {}", mask.shape(), tensor.shape());
  }
  return compress(&tensor, mask, runtime::stream_for(tensor.device(), stream));
}

Tensor flatnonzero(const Tensor& x, Stream* stream) {
  Stream& on = runtime::stream_for(x.device(), stream);
  return compress(nullptr, x.dtype() == DType::kBool ? x : cast(x, DType::kBool, &on), on);
}

}  // namespace devmat::ops
