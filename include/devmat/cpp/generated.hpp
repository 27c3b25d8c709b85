// ./dev generate writes this file from the C headers.
// clang-format off
#pragma once

#include "devmat/cpp/elementwise.hpp"
#include "devmat/cpp/reduce.hpp"

namespace devmat {
inline namespace v1 {

inline Tensor abs(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_ABS, x, stream); }
inline Tensor relu(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_RELU, x, stream); }
inline Tensor sqrt(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_SQRT, x, stream); }
inline Tensor exp(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_EXP, x, stream); }
inline Tensor log(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_LOG, x, stream); }
inline Tensor tanh(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_TANH, x, stream); }
inline Tensor sigmoid(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_SIGMOID, x, stream); }
inline Tensor gelu(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_GELU, x, stream); }
inline Tensor gelu_tanh(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_GELU_TANH, x, stream); }
inline Tensor silu(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_SILU, x, stream); }
inline Tensor sin(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_SIN, x, stream); }
inline Tensor cos(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_COS, x, stream); }
inline Tensor floor(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_FLOOR, x, stream); }
inline Tensor ceil(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_CEIL, x, stream); }
inline Tensor round(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_ROUND, x, stream); }
inline Tensor sign(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_SIGN, x, stream); }
inline Tensor isnan(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_ISNAN, x, stream); }
inline Tensor isfinite(const Tensor& x, const Stream& stream = {}) { return unary(DEVMAT_UNARY_ISFINITE, x, stream); }

inline Tensor pow(const Tensor& a, const Tensor& b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_POWER, a, b, stream); }
inline Tensor pow(const Tensor& a, Scalar b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_POWER, a, b, stream); }
inline Tensor pow(Scalar a, const Tensor& b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_POWER, a, b, stream); }
inline Tensor minimum(const Tensor& a, const Tensor& b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_MINIMUM, a, b, stream); }
inline Tensor minimum(const Tensor& a, Scalar b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_MINIMUM, a, b, stream); }
inline Tensor minimum(Scalar a, const Tensor& b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_MINIMUM, a, b, stream); }
inline Tensor maximum(const Tensor& a, const Tensor& b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_MAXIMUM, a, b, stream); }
inline Tensor maximum(const Tensor& a, Scalar b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_MAXIMUM, a, b, stream); }
inline Tensor maximum(Scalar a, const Tensor& b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_MAXIMUM, a, b, stream); }
inline Tensor floor_divide(const Tensor& a, const Tensor& b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_FLOOR_DIVIDE, a, b, stream); }
inline Tensor floor_divide(const Tensor& a, Scalar b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_FLOOR_DIVIDE, a, b, stream); }
inline Tensor floor_divide(Scalar a, const Tensor& b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_FLOOR_DIVIDE, a, b, stream); }
inline Tensor remainder(const Tensor& a, const Tensor& b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_REMAINDER, a, b, stream); }
inline Tensor remainder(const Tensor& a, Scalar b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_REMAINDER, a, b, stream); }
inline Tensor remainder(Scalar a, const Tensor& b, const Stream& stream = {}) { return binary(DEVMAT_BINARY_REMAINDER, a, b, stream); }

inline Tensor sum(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_SUM, x, axes, stream); }
inline Tensor mean(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_MEAN, x, axes, stream); }
inline Tensor min(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_MIN, x, axes, stream); }
inline Tensor max(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_MAX, x, axes, stream); }
inline Tensor argmin(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_ARGMIN, x, axes, stream); }
inline Tensor argmax(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_ARGMAX, x, axes, stream); }
inline Tensor norm(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_NORM, x, axes, stream); }
inline Tensor prod(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_PROD, x, axes, stream); }
inline Tensor variance(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_VARIANCE, x, axes, stream); }
inline Tensor std_dev(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_STD_DEV, x, axes, stream); }
inline Tensor sample_variance(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_SAMPLE_VARIANCE, x, axes, stream); }
inline Tensor sample_std_dev(const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) { return reduce(DEVMAT_REDUCE_SAMPLE_STD_DEV, x, axes, stream); }

inline Tensor clip(const Tensor& x, double low, double high, const Stream& stream = {}) {
  return Tensor::from_call(devmat_clip, x.handle(), low, high, stream.handle());
}

inline void clip_into(const Tensor& x, double low, double high, const Tensor& result, const Stream& stream = {}) {
  check(devmat_clip_into(x.handle(), low, high, result.handle(), stream.handle()));
}

inline Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b, const Stream& stream = {}) {
  return Tensor::from_call(devmat_where, condition.handle(), a.handle(), b.handle(), stream.handle());
}

inline void where_into(const Tensor& condition, const Tensor& a, const Tensor& b, const Tensor& result, const Stream& stream = {}) {
  check(devmat_where_into(condition.handle(), a.handle(), b.handle(), result.handle(), stream.handle()));
}

inline Tensor gather_rows(const Tensor& t, const Tensor& indices, const Stream& stream = {}) {
  return Tensor::from_call(devmat_gather_rows, t.handle(), indices.handle(), stream.handle());
}

inline void gather_rows_into(const Tensor& t, const Tensor& indices, const Tensor& result, const Stream& stream = {}) {
  check(devmat_gather_rows_into(t.handle(), indices.handle(), result.handle(), stream.handle()));
}

inline void write_rows(const Tensor& t, const Tensor& indices, const Tensor& values, const Stream& stream = {}) {
  check(devmat_write_rows(t.handle(), indices.handle(), values.handle(), stream.handle()));
}

inline void add_rows(const Tensor& t, const Tensor& indices, const Tensor& values, const Stream& stream = {}) {
  check(devmat_add_rows(t.handle(), indices.handle(), values.handle(), stream.handle()));
}

inline Tensor select_by_mask(const Tensor& t, const Tensor& mask, const Stream& stream = {}) {
  return Tensor::from_call(devmat_select_by_mask, t.handle(), mask.handle(), stream.handle());
}

inline Tensor flatnonzero(const Tensor& x, const Stream& stream = {}) {
  return Tensor::from_call(devmat_flatnonzero, x.handle(), stream.handle());
}

inline Tensor cumulative_sum(const Tensor& x, int32_t axis = -1, const Stream& stream = {}) {
  return Tensor::from_call(devmat_cumulative_sum, x.handle(), axis, stream.handle());
}

inline void cumulative_sum_into(const Tensor& x, int32_t axis, const Tensor& result, const Stream& stream = {}) {
  check(devmat_cumulative_sum_into(x.handle(), axis, result.handle(), stream.handle()));
}

inline Tensor softmax(const Tensor& x, int32_t axis = -1, const Stream& stream = {}) {
  return Tensor::from_call(devmat_softmax, x.handle(), axis, stream.handle());
}

inline void softmax_into(const Tensor& x, int32_t axis, const Tensor& result, const Stream& stream = {}) {
  check(devmat_softmax_into(x.handle(), axis, result.handle(), stream.handle()));
}

inline Tensor log_softmax(const Tensor& x, int32_t axis = -1, const Stream& stream = {}) {
  return Tensor::from_call(devmat_log_softmax, x.handle(), axis, stream.handle());
}

inline void log_softmax_into(const Tensor& x, int32_t axis, const Tensor& result, const Stream& stream = {}) {
  check(devmat_log_softmax_into(x.handle(), axis, result.handle(), stream.handle()));
}

inline Tensor sort(const Tensor& x, int32_t axis = -1, uint32_t flags = 0, const Stream& stream = {}) {
  return Tensor::from_call(devmat_sort, x.handle(), axis, flags, stream.handle());
}

inline void sort_into(const Tensor& x, int32_t axis, uint32_t flags, const Tensor& result, const Stream& stream = {}) {
  check(devmat_sort_into(x.handle(), axis, flags, result.handle(), stream.handle()));
}

inline Tensor argsort(const Tensor& x, int32_t axis = -1, uint32_t flags = 0, const Stream& stream = {}) {
  return Tensor::from_call(devmat_argsort, x.handle(), axis, flags, stream.handle());
}

inline void argsort_into(const Tensor& x, int32_t axis, uint32_t flags, const Tensor& result, const Stream& stream = {}) {
  check(devmat_argsort_into(x.handle(), axis, flags, result.handle(), stream.handle()));
}

}  // namespace v1
}  // namespace devmat
