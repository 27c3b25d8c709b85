#include "ops/gather.hpp"

#include "operations.hpp"

using namespace devmat;
using namespace devmat::capi;

devmat_status devmat_gather_rows(const devmat_tensor* t, const devmat_tensor* indices, devmat_stream* stream,
                                 devmat_tensor** out) {
  return produce(out, [&] { return ops::gather_rows(get(t, "t"), get(indices, "indices"), get_optional(stream)); });
}

devmat_status devmat_gather_rows_into(const devmat_tensor* t, const devmat_tensor* indices, devmat_tensor* result,
                                      devmat_stream* stream) {
  return guard(
      [&] { ops::gather_rows(get(t, "t"), get(indices, "indices"), get_optional(stream), get_result(result)); });
}
