#include "ops/sequence.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/scalar.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

// Runs an Arange or a Random.
template <class Sequence>
void generate(Sequence sequence, const Tensor& result, Stream* stream) {
  require_writable(result, "result");
  Stream& on = runtime::stream_for(result.device(), stream);
  if (result.size() == 0) return;
  const Tensor dense = result.contiguous() ? result : empty(result.shape(), result.dtype(), on);
  sequence.data = dense.data();
  sequence.size = dense.size();
  on.submit(sequence, {dense.write()});
  if (!result.contiguous()) copy(result, dense, &on);
}

template <class Sequence>
Tensor generate(const Sequence& sequence, const Shape& shape, Device device, Stream* stream) {
  Tensor result = empty(shape, sequence.dtype, device, stream);
  generate(sequence, result, stream);
  return result;
}

// A whole number below 2^64 in magnitude, modulo 2^64.
uint64_t low_bits(double value) {
  const auto magnitude = convert<uint64_t>(std::fabs(value));
  return value < 0 ? -magnitude : magnitude;
}

Arange checked_arange(double start, double step, int64_t size, DType dtype) {
  if (dtype == DType::kBool) fail(Status::kDType, "a range cannot be bool; use an integer or float dtype");
  if (!std::isfinite(start) || !std::isfinite(step)) {
    fail(Status::kInvalidArgument, "start is {} and step is {}; both must be finite", start, step);
  }
  if (is_float(dtype) || size == 0) return {nullptr, 0, dtype, start, step, 0, 0};
  if (step != std::trunc(step)) {
    fail(Status::kDType, "step is {}, but {} holds only whole numbers; use a float dtype", step, dtype);
  }
  element_bits(start, dtype);
  // In integers, since a double cannot tell whether the last element is just inside a 64-bit dtype.
  const uint64_t room = visit_dtype(dtype, [&]<class T>(T) {
    const auto limit = convert<uint64_t>(convert<T>(std::copysign(HUGE_VAL, step)));
    return step < 0 ? low_bits(start) - limit : limit - low_bits(start);
  });
  if (size > 1 && (std::fabs(step) >= 0x1p64 || low_bits(std::fabs(step)) > room / static_cast<uint64_t>(size - 1))) {
    fail(Status::kDType, "{} elements from {} in steps of {} do not all fit {}; use a wider dtype", size, start, step,
         dtype);
  }
  return {nullptr, 0, dtype, start, step, low_bits(start), low_bits(step)};
}

double rounded(double value, DType dtype) {
  const uint64_t bits = element_bits(value, dtype);
  return element_value(&bits, dtype);
}

// The element of a float dtype that is just below `value`, which is one too.
double next_below(double value, DType dtype) {
  const uint64_t bits = value > 0 ? element_bits(value, dtype) - 1 : element_bits(-std::fabs(value), dtype) + 1;
  return element_value(&bits, dtype);
}

Random checked_uniform(double low, double high, Draw draw, DType dtype) {
  require_float(dtype, "the dtype");
  const double first = rounded(low, dtype);
  const double end = rounded(high, dtype);
  if (!(first <= end) || !std::isfinite(rounded(end - first, work_dtype(dtype)))) {
    fail(Status::kInvalidArgument,
         "low is {} and high is {}; low must not be above high, and both and their distance "
         "must be finite in {}",
         low, high, dtype);
  }
  return {
      nullptr, 0, dtype, false, draw.seed, draw.offset, first, end - first, std::max(first, next_below(end, dtype))};
}

Random checked_normal(double mean, double deviation, Draw draw, DType dtype) {
  require_float(dtype, "the dtype");
  if (!std::isfinite(rounded(mean, dtype)) || !std::isfinite(rounded(deviation, dtype)) || deviation < 0) {
    fail(Status::kInvalidArgument, "mean is {} and deviation is {}; both must be finite in {}, and deviation 0 or more",
         mean, deviation, dtype);
  }
  return {nullptr, 0, dtype, true, draw.seed, draw.offset, mean, deviation, 0};
}

}  // namespace

Tensor arange(double start, double stop, double step, DType dtype, Device device, Stream* stream) {
  const double steps = (stop - start) / step;
  if (step == 0 || std::isnan(steps)) {
    fail(Status::kInvalidArgument, "cannot count from {} to {} in steps of {}", start, stop, step);
  }
  if (steps >= 0x1p63) fail(Status::kShape, "from {} to {} in steps of {} is too many elements", start, stop, step);
  const bool has_first = step > 0 ? start < stop : start > stop;  // even if the quotient underflows
  const int64_t size = has_first ? std::max<int64_t>(1, static_cast<int64_t>(std::ceil(steps))) : 0;
  return generate(checked_arange(start, step, size, dtype), {size}, device, stream);
}

void arange_into(double start, double step, const Tensor& result, Stream* stream) {
  generate(checked_arange(start, step, result.size(), result.dtype()), result, stream);
}

Tensor identity(int64_t size, DType dtype, Device device, Stream* stream) {
  Tensor result = empty({size, size}, dtype, device, stream);
  identity_into(result, stream);
  return result;
}

void identity_into(const Tensor& result, Stream* stream) {
  if (result.ndim() != 2) fail(Status::kShape, "result has shape {}, but must be a matrix", result.shape());
  require_writable(result, "result");
  const int64_t length = std::min(result.shape()[0], result.shape()[1]);
  fill(result, 0, stream);
  fill(result.view({length}, {length > 1 ? result.strides()[0] + result.strides()[1] : 1}), 1, stream);
}

Tensor uniform(double low, double high, Draw draw, const Shape& shape, DType dtype, Device device, Stream* stream) {
  return generate(checked_uniform(low, high, draw, dtype), shape, device, stream);
}

void uniform_into(double low, double high, Draw draw, const Tensor& result, Stream* stream) {
  generate(checked_uniform(low, high, draw, result.dtype()), result, stream);
}

Tensor normal(double mean, double deviation, Draw draw, const Shape& shape, DType dtype, Device device,
              Stream* stream) {
  return generate(checked_normal(mean, deviation, draw, dtype), shape, device, stream);
}

void normal_into(double mean, double deviation, Draw draw, const Tensor& result, Stream* stream) {
  generate(checked_normal(mean, deviation, draw, result.dtype()), result, stream);
}

}  // namespace devmat::ops
