#pragma once

#include "core/math/convert.hpp"
#include "core/math/formulas.hpp"

namespace devmat {

// Fills contiguous memory. The product is fused by name: compilers fuse where they please, and devices would differ.
struct Arange {
  void* data;
  int64_t size;
  DType dtype;
  double start;
  double step;
  uint64_t integer_start;  // the same for an integer dtype, modulo 2^64
  uint64_t integer_step;

  template <class T>
  DEVMAT_HOST_DEVICE T at(int64_t i) const {
    if constexpr (kIsFloat<T>) {
      return convert<T>(::fma(static_cast<double>(i), step, start));
    } else {
      return convert<T>(integer_start + static_cast<uint64_t>(i) * integer_step);
    }
  }
};

}  // namespace devmat
