#include "core/scalar.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "core/error.hpp"

namespace devmat {
namespace {

static_assert(std::endian::native == std::endian::little, "element bits and file formats assume little-endian");

template <class T>
T exact_element(double value) {
  if constexpr (kIsHalf<T>) {
    return T(narrow_to_odd(value));
  } else if constexpr (kIsFloat<T>) {
    return static_cast<T>(value);
  } else {
    using Limits = std::numeric_limits<Compute<T>>;
    const bool in_range = value >= static_cast<double>(Limits::min()) && value < std::ldexp(1.0, Limits::digits);
    if (!in_range || value != std::trunc(value)) {
      fail(Status::kDType,
           "{} cannot hold the value {}; use a whole number from {} to {}, or {} dtype, which "
           "devmat_tensor_cast() gives a tensor",
           kDTypeOf<T>, value, +Limits::min(), +Limits::max(),
           std::isfinite(value) && value == std::trunc(value) ? "a wider" : "a float");
    }
    return static_cast<T>(static_cast<Compute<T>>(value));
  }
}

}  // namespace

uint64_t element_bits(double value, DType dtype) {
  return visit_dtype(dtype, [&]<class T>(T) {
    const T element = exact_element<T>(value);
    uint64_t bits = 0;
    memcpy(&bits, &element, sizeof(element));
    return bits;
  });
}

double element_value(const void* element, DType dtype) noexcept {
  return visit_dtype(dtype, [&]<class T>(T value) {
    memcpy(&value, element, sizeof(value));
    return static_cast<double>(static_cast<Compute<T>>(value));
  });
}

}  // namespace devmat
