#include "operations.hpp"
#include "ops/attention.hpp"
#include "ops/norm.hpp"
#include "ops/rope.hpp"

using namespace devmat;
using namespace devmat::capi;

namespace {

Tensor attend(const devmat_tensor* q, const devmat_tensor* k, const devmat_tensor* v, const devmat_tensor* mask,
              const devmat_tensor* length, double scale, uint32_t flags, devmat_stream* stream, const Tensor* into) {
  return ops::attention(get(q, "q"), get(k, "k"), get(v, "v"), get_optional(mask), get_optional(length), scale,
                        get_flags(flags, DEVMAT_ATTENTION_CAUSAL) != 0, get_optional(stream), into);
}

Tensor rotate(const devmat_tensor* x, const devmat_tensor* positions, const devmat_tensor* factors, double base,
              uint32_t flags, devmat_stream* stream, const Tensor* into) {
  return ops::rope(get(x, "x"), get(positions, "positions"), get_optional(factors), base,
                   get_flags(flags, DEVMAT_ROPE_INTERLEAVED) != 0, get_optional(stream), into);
}

}  // namespace

devmat_status devmat_attention(const devmat_tensor* q, const devmat_tensor* k, const devmat_tensor* v,
                               const devmat_tensor* mask, const devmat_tensor* length, double scale, uint32_t flags,
                               devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return attend(q, k, v, mask, length, scale, flags, stream, nullptr); });
}

devmat_status devmat_attention_into(const devmat_tensor* q, const devmat_tensor* k, const devmat_tensor* v,
                                    const devmat_tensor* mask, const devmat_tensor* length, double scale,
                                    uint32_t flags, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { attend(q, k, v, mask, length, scale, flags, stream, get_result(result)); });
}

devmat_status devmat_rms_norm(const devmat_tensor* x, const devmat_tensor* weight, double epsilon,
                              devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::rms_norm(get(x, "x"), get_optional(weight), epsilon, get_optional(stream)); });
}

devmat_status devmat_rms_norm_into(const devmat_tensor* x, const devmat_tensor* weight, double epsilon,
                                   devmat_tensor* result, devmat_stream* stream) {
  return guard(
      [&] { ops::rms_norm(get(x, "x"), get_optional(weight), epsilon, get_optional(stream), get_result(result)); });
}

devmat_status devmat_layer_norm(const devmat_tensor* x, const devmat_tensor* weight, const devmat_tensor* bias,
                                double epsilon, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] {
    return ops::layer_norm(get(x, "x"), get_optional(weight), get_optional(bias), epsilon, get_optional(stream));
  });
}

devmat_status devmat_layer_norm_into(const devmat_tensor* x, const devmat_tensor* weight, const devmat_tensor* bias,
                                     double epsilon, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] {
    ops::layer_norm(get(x, "x"), get_optional(weight), get_optional(bias), epsilon, get_optional(stream),
                    get_result(result));
  });
}

devmat_status devmat_rope(const devmat_tensor* x, const devmat_tensor* positions, const devmat_tensor* factors,
                          double base, uint32_t flags, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return rotate(x, positions, factors, base, flags, stream, nullptr); });
}

devmat_status devmat_rope_into(const devmat_tensor* x, const devmat_tensor* positions, const devmat_tensor* factors,
                               double base, uint32_t flags, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { rotate(x, positions, factors, base, flags, stream, get_result(result)); });
}
