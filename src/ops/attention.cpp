#include "ops/attention.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

int64_t from_end(const Tensor& t, int32_t place) { return t.ndim() >= place ? t.shape()[t.ndim() - place] : 1; }
Shape batch_of(const Tensor& t) { return t.shape().first(std::max(t.ndim() - 3, 0)); }

void check_dtypes(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor* mask, const Tensor* length) {
  require_same_device(q, "q", k, "k");
  require_same_device(q, "q", v, "v");
  require_float(q.dtype(), "q");
  require_same_dtype(k, "k", v, "v");
  if (q.dtype() != DType::kFloat32 || !is_half(k.dtype())) require_same_dtype(q, "q", k, "k");
  if (mask != nullptr) {
    require_same_device(q, "q", *mask, "mask");
    if (mask->dtype() != DType::kBool && mask->dtype() != q.dtype()) {
      fail(Status::kDType, "mask is {}, but must be bool, or {} like q; convert it with devmat_tensor_cast()",
           mask->dtype(), q.dtype());
    }
  }
  if (length != nullptr) {
    require_same_device(q, "q", *length, "length");
    require_integer(length->dtype(), "length");
  }
}

// The result's.
Shape check_shapes(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor* mask, const Tensor* length) {
  const auto require = [&](bool holds, const char* rule) {
    if (!holds) fail(Status::kShape, "q is {}, k is {} and v is {}; {}", q.shape(), k.shape(), v.shape(), rule);
  };
  require(std::min({q.ndim(), k.ndim(), v.ndim()}) >= 2,
          "each must be (..., heads, positions, size), or one head's matrix");
  require(q.ndim() < kMaxDims, "q may have at most 7 dimensions");
  require(from_end(q, 1) == from_end(k, 1), "q and k must have the same last size");
  require(from_end(k, 2) == from_end(v, 2) && from_end(k, 3) == from_end(v, 3),
          "k and v must have the same heads and positions");
  require(from_end(k, 3) > 0 ? from_end(q, 3) % from_end(k, 3) == 0 : from_end(q, 3) == 0,
          "the heads of q must be a multiple of those of k");
  require(broadcasts_to(batch_of(k), batch_of(q)) && broadcasts_to(batch_of(v), batch_of(q)),
          "the sizes before the heads must broadcast to those of q");
  Shape shape = q.shape();
  shape[q.ndim() - 1] = from_end(k, 2);
  if (mask != nullptr && !broadcasts_to(mask->shape(), shape)) {
    fail(Status::kShape, "mask is {}, which does not broadcast to the scores, {}", mask->shape(), shape);
  }
  if (length != nullptr && length->size() != 1 && !broadcasts_to(length->shape(), batch_of(q))) {
    fail(Status::kShape, "length is {}; it must be one number, or broadcast to the sizes before the heads, {}",
         length->shape(), batch_of(q));
  }
  shape[q.ndim() - 1] = from_end(v, 1);
  return shape;
}

// A view in the form of AttentionOperands, with `batch_dims` dimensions before the heads.
Tensor by_group(const Tensor& t, int32_t batch_dims, int64_t key_heads) {
  Shape shape = t.shape();
  Strides strides = t.strides();
  while (shape.size() < batch_dims + 3) {
    shape.insert(0, 1);
    strides.insert(0, 0);
  }
  const int64_t heads = shape[batch_dims];
  const int64_t group_size = heads == 1 ? 1 : heads / key_heads;
  shape[batch_dims] = group_size;
  shape.insert(batch_dims, heads / group_size);
  strides.insert(batch_dims, strides[batch_dims] * group_size);
  for (int32_t d = 0; d < shape.size(); ++d) strides[d] = shape[d] == 1 ? 0 : strides[d];
  return t.view(shape, strides);
}

Tensor length_by_group(const Tensor& length, int32_t batch_dims) {
  Shape shape = length.size() == 1 ? Shape() : length.shape();
  Strides strides = length.strides().first(shape.size());
  for (int32_t d = 0; d < 3; ++d) {
    shape.push_back(1);
    strides.push_back(0);
  }
  return by_group(length.view(shape, strides), batch_dims, 1);
}

Attention command_for(const AttentionOperands& o) {
  const int32_t head = o.q.ndim() - 3;
  const auto row_strides = [&](const Tensor& t) {
    return Attention::RowStrides{t.strides()[head], t.strides()[head + 1]};
  };
  Attention command{};
  command.groups.ndim = head;
  std::copy_n(o.q.shape().begin(), head, command.groups.shape);
  const auto place = [&](Attention::Operand operand, const Tensor& t) {
    command.groups.data[operand] = t.data();
    std::copy_n(t.strides().begin(), head, command.groups.strides[operand]);
  };
  place(Attention::kOutput, o.result);
  place(Attention::kQuery, o.q);
  place(Attention::kKey, o.k);
  place(Attention::kValue, o.v);
  command.group_size = from_end(o.q, 3);
  command.queries = from_end(o.q, 2);
  command.keys = from_end(o.k, 2);
  command.size = from_end(o.k, 1);
  command.value_size = from_end(o.v, 1);
  command.output = row_strides(o.result);
  command.query = row_strides(o.q);
  command.key_stride = row_strides(o.k).query;
  command.value_stride = row_strides(o.v).query;
  command.scale = static_cast<float>(o.scale);
  command.dtype = o.q.dtype();
  command.key_dtype = o.k.dtype();
  command.causal = o.causal;
  if (o.mask) {
    place(Attention::kMask, *o.mask);
    command.mask = row_strides(*o.mask);
    command.mask_stride = o.mask->strides().back();
    command.mask_dtype = o.mask->dtype();
  }
  if (o.length) {
    place(Attention::kLength, *o.length);
    command.length_dtype = o.length->dtype();
  }
  return command;
}

}  // namespace

Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor* mask, const Tensor* length,
                 double scale, bool causal, Stream* stream, const Tensor* into) {
  check_dtypes(q, k, v, mask, length);
  const Shape shape = check_shapes(q, k, v, mask, length);
  if (!(std::abs(scale) <= std::numeric_limits<float>::max())) {
    fail(Status::kInvalidArgument, "scale is {}; it must be finite, and is usually 1 / sqrt({})", scale,
         from_end(q, 1));
  }
  Stream& on = runtime::stream_for(q.device(), stream);
  Tensor result = result_for(into, shape, q.dtype(), on);
  if (result.size() == 0) return result;
  if (from_end(k, 2) == 0) {
    fill(result, 0, &on);
    return result;
  }
  const auto overlaps = [&](const Tensor* input) { return input != nullptr && result.overlaps(*input); };
  const bool direct = has_dense_lines(result, result.ndim() - 1) &&
                      std::ranges::none_of(std::array{&q, &k, &v, mask, length}, overlaps);
  const Tensor to = direct ? result : empty(shape, q.dtype(), on);

  const int32_t batch_dims = batch_of(q).size();
  const auto grouped = [&](const Tensor& t) { return by_group(t, batch_dims, from_end(k, 3)); };
  const auto dense = [&](const Tensor& t) {
    return grouped(has_dense_lines(t, t.ndim() - 1) ? t : clone(t, t.device(), &on));
  };
  AttentionOperands operands{grouped(to), dense(q), dense(k), dense(v), {}, {}, scale, causal};
  if (mask != nullptr) operands.mask = grouped(*mask);
  if (length != nullptr) operands.length = length_by_group(*length, batch_dims);
  const Command command = command_for(operands);
  if (q.dtype() != DType::kFloat64 && q.size() > 0 && on.backend().runs(command)) {
    on.submit(command, {to.write(), operands.q.read(), operands.k.read(), operands.v.read(),
                        (mask != nullptr ? *mask : q).read(), (length != nullptr ? *length : q).read()});
  } else {
    composed_attention(operands, on);
  }
  if (!direct) copy(result, to, &on);
  return result;
}

}  // namespace devmat::ops
