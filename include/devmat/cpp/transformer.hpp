#pragma once

#include <cmath>
#include <optional>

#include "devmat/cpp/tensor.hpp"

// A default-constructed tensor stands for an operand that is left out.
namespace devmat {
inline namespace v1 {

struct AttentionOptions {
  bool causal = true;
  std::optional<double> scale = std::nullopt;  // by default 1 / sqrt(size)
  Tensor mask = {};
  Tensor length = {};
};

struct RopeOptions {
  double base = 1e4;
  bool interleaved = false;
  Tensor factors = {};
};

namespace detail {
inline double scale_of(const AttentionOptions& options, const Tensor& q) {
  const int64_t size = q.ndim() > 0 ? std::max<int64_t>(q.shape().back(), 1) : 1;
  return options.scale.value_or(1 / std::sqrt(static_cast<double>(size)));
}
inline uint32_t flags_of(const AttentionOptions& options) { return options.causal ? DEVMAT_ATTENTION_CAUSAL : 0; }
inline uint32_t flags_of(const RopeOptions& options) { return options.interleaved ? DEVMAT_ROPE_INTERLEAVED : 0; }
}  // namespace detail

inline Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, const AttentionOptions& options = {},
                        const Stream& stream = {}) {
  return Tensor::from_call(devmat_attention, q.handle(), k.handle(), v.handle(), options.mask.handle(),
                           options.length.handle(), detail::scale_of(options, q), detail::flags_of(options),
                           stream.handle());
}
inline void attention_into(const Tensor& q, const Tensor& k, const Tensor& v, const AttentionOptions& options,
                           const Tensor& result, const Stream& stream = {}) {
  check(devmat_attention_into(q.handle(), k.handle(), v.handle(), options.mask.handle(), options.length.handle(),
                              detail::scale_of(options, q), detail::flags_of(options), result.handle(),
                              stream.handle()));
}

inline Tensor rms_norm(const Tensor& x, const Tensor& weight = {}, double epsilon = 1e-5, const Stream& stream = {}) {
  return Tensor::from_call(devmat_rms_norm, x.handle(), weight.handle(), epsilon, stream.handle());
}
inline void rms_norm_into(const Tensor& x, const Tensor& weight, double epsilon, const Tensor& result,
                          const Stream& stream = {}) {
  check(devmat_rms_norm_into(x.handle(), weight.handle(), epsilon, result.handle(), stream.handle()));
}

inline Tensor layer_norm(const Tensor& x, const Tensor& weight = {}, const Tensor& bias = {}, double epsilon = 1e-5,
                         const Stream& stream = {}) {
  return Tensor::from_call(devmat_layer_norm, x.handle(), weight.handle(), bias.handle(), epsilon, stream.handle());
}
inline void layer_norm_into(const Tensor& x, const Tensor& weight, const Tensor& bias, double epsilon,
                            const Tensor& result, const Stream& stream = {}) {
  check(devmat_layer_norm_into(x.handle(), weight.handle(), bias.handle(), epsilon, result.handle(), stream.handle()));
}

inline Tensor rope(const Tensor& x, const Tensor& positions, const RopeOptions& options = {},
                   const Stream& stream = {}) {
  return Tensor::from_call(devmat_rope, x.handle(), positions.handle(), options.factors.handle(), options.base,
                           detail::flags_of(options), stream.handle());
}
inline void rope_into(const Tensor& x, const Tensor& positions, const RopeOptions& options, const Tensor& result,
                      const Stream& stream = {}) {
  check(devmat_rope_into(x.handle(), positions.handle(), options.factors.handle(), options.base,
                         detail::flags_of(options), result.handle(), stream.handle()));
}

}  // namespace v1
}  // namespace devmat
