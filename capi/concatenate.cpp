#include "ops/concatenate.hpp"

#include <vector>

#include "operations.hpp"

using namespace devmat;
using namespace devmat::capi;

namespace {

std::vector<const Tensor*> get_tensors(const devmat_tensor* const* tensors, int32_t count) {
  if (count < 1) fail(Status::kInvalidArgument, "count is {}; pass at least one tensor", count);
  non_null(tensors, "tensors");
  std::vector<const Tensor*> all;  // it grows with the entries, so that a wild count allocates nothing
  for (int32_t i = 0; i < count; ++i) {
    if (tensors[i] == nullptr) refuse_null(format("tensors[{}]", i).c_str());
    all.push_back(&tensors[i]->value);
  }
  return all;
}

}  // namespace

devmat_status devmat_concatenate(const devmat_tensor* const* tensors, int32_t count, int32_t axis,
                                 devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::concatenate(get_tensors(tensors, count), axis, get_optional(stream)); });
}

devmat_status devmat_concatenate_into(const devmat_tensor* const* tensors, int32_t count, int32_t axis,
                                      devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::concatenate(get_tensors(tensors, count), axis, get_optional(stream), get_result(result)); });
}
