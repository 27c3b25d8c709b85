#include "ops/reduce.hpp"

#include "operations.hpp"
#include "ops/sort.hpp"

using namespace devmat;
using namespace devmat::capi;

namespace {

Tensor reduce(devmat_reduce_op op, const devmat_tensor* x, const int32_t* axes, int32_t count, uint32_t flags,
              devmat_stream* stream, const Tensor* into) {
  const bool all = axes == nullptr && count == 0;
  return ops::reduce(get_op<ReduceOp>(op, "REDUCE"), get(x, "x"),
                     all ? std::nullopt : std::optional(get_axes(axes, count)),
                     get_flags(flags, DEVMAT_REDUCE_KEEP_DIMS) != 0, get_optional(stream), into);
}

ops::Ranked top_k(const devmat_tensor* x, int64_t k, int32_t axis, uint32_t flags, devmat_stream* stream,
                  const ops::Ranked* into) {
  return ops::top_k(get(x, "x"), k, axis, get_flags(flags, DEVMAT_TOP_K_SMALLEST) != 0, get_optional(stream), into);
}

}  // namespace

devmat_status devmat_reduce(devmat_reduce_op op, const devmat_tensor* x, const int32_t* axes, int32_t count,
                            uint32_t flags, devmat_stream* stream, devmat_tensor** out) {
  const auto body = [&] { return reduce(op, x, axes, count, flags, stream, nullptr); };
  return produce(out, body, name_of<ReduceOp>(op));
}

devmat_status devmat_reduce_into(devmat_reduce_op op, const devmat_tensor* x, const int32_t* axes, int32_t count,
                                 uint32_t flags, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { reduce(op, x, axes, count, flags, stream, get_result(result)); }, name_of<ReduceOp>(op));
}

devmat_status devmat_top_k(const devmat_tensor* x, int64_t k, int32_t axis, uint32_t flags, devmat_stream* stream,
                           devmat_tensor** values, devmat_tensor** indices) {
  if (values != nullptr) *values = nullptr;
  if (indices != nullptr) *indices = nullptr;
  return guard([&] {
    non_null(values, "values");
    non_null(indices, "indices");
    ops::Ranked ranked = top_k(x, k, axis, flags, stream, nullptr);
    auto first = make_ref<devmat_tensor>(std::move(ranked.values));
    *indices = new devmat_tensor(std::move(ranked.indices));
    *values = first.detach();
  });
}

devmat_status devmat_top_k_into(const devmat_tensor* x, int64_t k, int32_t axis, uint32_t flags, devmat_tensor* values,
                                devmat_tensor* indices, devmat_stream* stream) {
  return guard([&] {
    const ops::Ranked into{get(values, "values"), get(indices, "indices")};
    top_k(x, k, axis, flags, stream, &into);
  });
}
