#pragma once

#include "backend/cpu/gemm/tiny_plan.hpp"
#include "core/commands/gemm.hpp"

// The products that the rest of the library may call with no stream in between.
namespace devmat::cpu {

// Does the products on up to num_threads() threads. If it fails, C is unchanged.
void gemm(const Gemm& problem);

// The same for one triangle of a square C, with its diagonal: one product in float32 or float64, with no bias or
// activation. C has a unit stride, and its other triangle is neither read nor written.
void gemm_triangle(const Gemm& problem, Triangle triangle);

// The same for one product whose elements are pairs of float32 or float64, with no bias or activation. Its strides
// count pairs, and C has a unit stride.
void gemm_complex(const Gemm& problem, const ComplexFactors& factors);

// Plans an m×n×k product, with positive sizes and a float dtype. `strides` are those of the rows and the columns of A,
// B and C, in elements.
void plan_tiny(int64_t m, int64_t n, int64_t k, const int64_t* strides, DType dtype, TinyPlan& plan);

}  // namespace devmat::cpu
