#pragma once

#include <cmath>

#include "support/support.hpp"

// What the tests of the tensor operations share.
namespace devmat::test {

inline constexpr double kInf = INFINITY;
inline constexpr double kNan = NAN;

inline bool is_float(DType dtype) { return code(dtype) <= DEVMAT_BFLOAT16; }
inline bool is_unsigned(DType dtype) { return code(dtype) >= DEVMAT_UINT8; }  // bool too

// The values as the dtype holds them.
inline Values rounded(const Values& values, DType dtype) {
  return values_of(make_on(cpu(), values, {static_cast<int64_t>(values.size())}, dtype));
}

// Multiples of 1/16 in [-2, 2] become small values that any one dtype holds exactly.
inline Values suited_to(DType dtype, Values values) {
  for (double& value : values) {
    if (!is_float(dtype)) value = std::trunc((is_unsigned(dtype) ? std::fabs(value) : value) * 4);
    if (dtype == DType::boolean) value = value > 3 ? 1 : 0;
  }
  return values;
}

// Runs `check` with 1, 2 and 5 CPU threads.
template <class Check>
void with_thread_counts(const Check& check) {
  for (const int32_t threads : {1, 2, 5}) {
    set_num_threads(threads);
    check();
  }
  set_num_threads(0);
}

// Calls f(offset, stride) for each line along `axis` of a row-major array.
template <class F>
void for_each_line(const Shape& shape, int32_t axis, const F& f) {
  const int64_t stride = element_count(Shape(shape.begin() + axis + 1, shape.end()));
  for (int64_t line = 0; line < element_count(shape) / shape[axis]; ++line) {
    f(line / stride * stride * shape[axis] + line % stride, stride);
  }
}

}  // namespace devmat::test
