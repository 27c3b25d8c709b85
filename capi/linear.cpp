#include "ops/linear.hpp"

#include "handles.hpp"

using namespace devmat;
using namespace devmat::capi;

struct devmat_packed final {
  explicit devmat_packed(ops::RightOperand operand) noexcept : value(std::move(operand)) {}
  const ops::RightOperand value;
};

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

ops::RightOperand get_weight(const devmat_tensor* weight) { return ops::weight_operand(get(weight, "weight")); }

}  // namespace

devmat_status devmat_linear(const devmat_tensor* x, const devmat_tensor* weight, const devmat_tensor* bias,
                            devmat_activation activation, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] {
    return ops::linear(get(x, "x"), get_weight(weight), get_optional(bias), get_activation(activation),
                       get_optional(stream));
  });
}

devmat_status devmat_linear_into(const devmat_tensor* x, const devmat_tensor* weight, const devmat_tensor* bias,
                                 devmat_activation activation, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] {
    ops::linear_into(get(x, "x"), get_weight(weight), get_optional(bias), get_activation(activation),
                     get(result, "result"), get_optional(stream));
  });
}

devmat_status devmat_pack(const devmat_tensor* b, devmat_stream* stream, devmat_packed** out) {
  return produce(out, [&] { return ops::pack(get(b, "b"), get_optional(stream)); });
}

devmat_status devmat_pack_weight(const devmat_tensor* weight, devmat_stream* stream, devmat_packed** out) {
  return produce(out, [&] { return ops::pack(get_weight(weight).matrix, get_optional(stream)); });
}

void devmat_packed_release(devmat_packed* packed) { delete packed; }

devmat_status devmat_gemm_packed(double alpha, const devmat_tensor* a, const devmat_packed* b, double beta,
                                 devmat_tensor* c, devmat_stream* stream) {
  return guard([&] {
    const ops::RightOperand& right = get(b, "b");
    ops::gemm(alpha, get(a, "a"), right.matrix, beta, get(c, "c"), get_optional(stream), {.packed = right.packed});
  });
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
    ops::linear_into(get(x, "x"), get(weight, "weight"), get_optional(bias), get_activation(activation),
                     get(result, "result"), get_optional(stream));
  });
}
