#pragma once

#include "backend/cpu/gemm/templates/vectors.hpp"

namespace devmat::cpu {
namespace {

// sum += a * b, as this very instruction and at this very place.
template <class Vec>
DEVMAT_INLINE void fused_add_in_place(Vec& sum, Vec a, Vec b) {
  if constexpr (sizeof(a[0]) == sizeof(float)) {
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  } else {
    asm volatile("vfmadd231pd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  }
}

}  // namespace
}  // namespace devmat::cpu
