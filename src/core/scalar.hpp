#pragma once

#include <cstdint>

#include "core/dtype.hpp"

namespace devmat {

// `value` as an element of `dtype`, in the low bytes. Float types round; an integer type or bool refuses a value that
// it cannot hold exactly.
uint64_t element_bits(double value, DType dtype);

// The element at `element`, which need not be aligned.
double element_value(const void* element, DType dtype) noexcept;

}  // namespace devmat
