#include "ops/matmul.hpp"

#include "handles.hpp"

using namespace devmat;
using namespace devmat::capi;

devmat_status devmat_matmul(const devmat_tensor* a, const devmat_tensor* b, devmat_stream* stream,
                            devmat_tensor** out) {
  return produce(out, [&] { return ops::matmul(get(a, "a"), get(b, "b"), get_optional(stream)); });
}

devmat_status devmat_gemm(double alpha, const devmat_tensor* a, const devmat_tensor* b, double beta, devmat_tensor* c,
                          devmat_stream* stream) {
  return guard([&] { ops::gemm(alpha, get(a, "a"), get(b, "b"), beta, get(c, "c"), get_optional(stream)); });
}
