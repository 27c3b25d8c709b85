#pragma once

#include "core/math/formulas.hpp"

// Rules for the fused commands of layers, losses and optimisers, which hold the formulas that both back ends run.
// Operands are contiguous and not empty, and no output overlaps an input. Only the norms' forward passes take half
// types.
//
// A formula for a row takes a Team, which shares out the row's elements: team.each(n, f) calls f(i) for this member's,
// and team.sum(n, f) and team.max(n, f) give every member the result over all. team.leads() is true for one member.
namespace devmat {

// Calls f(T{}) for float32 or float64.
template <class F>
DEVMAT_HOST_DEVICE void visit_training_dtype(DType dtype, F&& f) {
  if (dtype == DType::kFloat32) return f(float{});
  f(double{});
}

}  // namespace devmat
