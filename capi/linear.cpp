#include "ops/linear.hpp"

#include "ops/packed_gemm.hpp"
#include "packed.hpp"

using namespace devmat;
using namespace devmat::capi;

namespace {

Activation get_activation(devmat_activation activation) {
  switch (activation) {
#define DEVMAT_X(id, abi, value) \
  case DEVMAT_ACTIVATION_##abi: return Activation::id;
    DEVMAT_ACTIVATIONS(DEVMAT_X)
#undef DEVMAT_X
    default: fail(Status::kInvalidArgument, "{} is no activation; pass one of DEVMAT_ACTIVATION_*", activation);
  }
}

}  // namespace

devmat_status devmat_linear(const devmat_tensor* x, const devmat_tensor* weight, const devmat_tensor* bias,
                            devmat_activation activation, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] {
    return ops::linear(get(x, "x"), get(weight, "weight"), get_optional(bias), get_activation(activation),
                       get_optional(stream));
  });
}

devmat_status devmat_linear_into(const devmat_tensor* x, const devmat_tensor* weight, const devmat_tensor* bias,
                                 devmat_activation activation, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] {
    ops::linear(get(x, "x"), get(weight, "weight"), get_optional(bias), get_activation(activation),
                get_optional(stream), &get(result, "result"));
  });
}

devmat_status devmat_gemm_packed(double alpha, const devmat_tensor* a, const devmat_packed* b, double beta,
                                 devmat_tensor* c, devmat_stream* stream) {
  return guard([&] { ops::gemm(alpha, get(a, "a"), get(b, "b"), beta, get(c, "c"), get_optional(stream)); });
}

devmat_status devmat_linear_packed(const devmat_tensor* x, const devmat_packed* weight, const devmat_tensor* bias,
                                   devmat_activation activation, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] {
    return ops::linear(get(x, "x"), get(weight, "weight"), get_optional(bias), get_activation(activation),
                       get_optional(stream));
  });
}

devmat_status devmat_linear_packed_into(const devmat_tensor* x, const devmat_packed* weight, const devmat_tensor* bias,
                                        devmat_activation activation, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] {
    ops::linear(get(x, "x"), get(weight, "weight"), get_optional(bias), get_activation(activation),
                get_optional(stream), &get(result, "result"));
  });
}
