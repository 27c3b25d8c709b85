#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {
namespace {

constexpr int64_t kBlock = 64;

// Some of the walk's operands.
template <int N>
Loop<N> operands_from(const Loop<Attention::kOperands>& all, int first) {
  Loop<N> some{all.ndim, {}, {}, {}};
  std::copy_n(all.shape, kMaxDims, some.shape);
  for (int i = 0; i < N; ++i) {
    some.data[i] = all.data[first + i];
    std::copy_n(all.strides[first + i], kMaxDims, some.strides[i]);
  }
  return some;
}

}  // namespace

// Otherwise an invocation would hold too many sums, or loop for too long.
bool runs(const Attention& attention) {
  return attention.value_size <= 4 * kBlock &&
         divide_up(attention.keys, kBlock) * (attention.size + 2 * kBlock + 8) < 60'000;
}

void execute(const Job& job, const Attention& attention) {
  const int32_t query = item_size(attention.dtype);
  const int32_t key = item_size(attention.key_dtype);
  const int32_t mask = item_size(attention.mask_dtype);
  Launch(job, "attention", Variant::kFloat32, attention.dtype, attention.key_dtype, attention.mask_dtype)
      .loop(operands_from<4>(attention.groups, Attention::kOutput), {query, query, key, key})
      .loop(operands_from<2>(attention.groups, Attention::kMask), {mask, item_size(attention.length_dtype)})
      .add(attention.group_size, attention.queries, attention.keys, attention.size, attention.value_size)
      .add(attention.output.head * query, attention.output.query * query)
      .add(attention.query.head * query, attention.query.query * query)
      .add(attention.mask.head * mask, attention.mask.query * mask, attention.mask_stride * mask)
      .add(attention.key_stride * key, attention.value_stride * key, double{attention.scale})
      .add(attention.length_dtype, attention.causal)
      .fault(job, Fault::kLength)
      .run(attention.groups.size() * attention.rows(), 4 * attention.keys * (attention.size + attention.value_size));
}

}  // namespace devmat::vulkan
