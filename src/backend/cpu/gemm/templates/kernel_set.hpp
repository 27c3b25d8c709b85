#pragma once

#include "backend/cpu/gemm/templates/dot.hpp"
#include "backend/cpu/gemm/templates/finish.hpp"
#include "backend/cpu/gemm/templates/gemv_row.hpp"
#include "backend/cpu/gemm/templates/outer.hpp"
#include "backend/cpu/gemm/templates/pack.hpp"
#include "backend/cpu/gemm/templates/strips.hpp"

namespace devmat::cpu {
namespace {

template <class V, class In>
constexpr Kernels make_kernels() {
  Kernels kernels = {
      .input_size = sizeof(In),
      .value_size = sizeof(typename V::T),
      .value_depth = V::kPairs ? 2 : 1,
      .lanes = V::kLanes,
      .tile_rows = V::kOuterRows[V::kMainWidth - 1],
      .tile_columns = V::kMainWidth * V::kLanes,
      .streamed_rows = V::kOuterRows[V::kMainWidth > 2 ? V::kMainWidth - 2 : V::kMainWidth - 1],
      .has_masks = V::kHasMasks,
      .outer = multiply_outer<V>,
      .dot = multiply_dot<V>,
      .sweep = nullptr,
      .strips = nullptr,
      .pack_rows = nullptr,
      .pack_panels = nullptr,
      .finish_values = Finisher<V, typename V::T>::run,
      .finish_input_type = Finisher<V, In>::run,
  };
  if constexpr (V::kPairs) {
    kernels.pack_rows = pack_pairs<V, true>;
    kernels.pack_panels = pack_pairs<V, false>;
  } else {
    kernels.sweep = multiply_row<V>;
    kernels.strips = StripWalker<V>::run;
    kernels.pack_rows = kernels.pack_panels = pack<V, In>;
  }
  return kernels;
}

template <class V, class In>
constexpr Kernels kKernels = make_kernels<V, In>();

// Every dtype's kernels from one set's vectors. The half types share those of float, and differ in packing.
template <template <class> class Set>
const Kernels& kernels_of(DType input) {
  switch (input) {
#define DEVMAT_X(id, In, ...) \
  case DType::id: return kKernels<Set<Compute<In>>, In>;
    DEVMAT_FLOAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
    default: __builtin_unreachable();
  }
}

}  // namespace
}  // namespace devmat::cpu
