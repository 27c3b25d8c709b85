#pragma once

#include "backend/cpu/gemm/templates/dot.hpp"
#include "backend/cpu/gemm/templates/epilogue.hpp"
#include "backend/cpu/gemm/templates/gemv_row.hpp"
#include "backend/cpu/gemm/templates/millikernel.hpp"
#include "backend/cpu/gemm/templates/outer.hpp"
#include "backend/cpu/gemm/templates/pack.hpp"
#include "backend/cpu/gemm/templates/tiny.hpp"

namespace devmat::cpu {
namespace {

template <class V, class In>
constexpr Kernels make_kernels() {
  Kernels kernels = {
      .tuning = V::kTuning,
      .input_size = sizeof(In),
      .value_size = sizeof(typename V::T),
      .value_depth = V::kPairs ? 2 : 1,
      .lanes = V::kLanes,
      .mr = V::kTuning.mr[V::kTuning.nr_vectors - 1],
      .nr = V::kTuning.nr_vectors * V::kLanes,
      .streaming_mr = V::kTuning.mr[V::kTuning.nr_vectors > 2 ? V::kTuning.nr_vectors - 2 : V::kTuning.nr_vectors - 1],
      .has_masks = V::kHasMasks,
      .outer = multiply_outer<V>,
      .dot = multiply_dot<V>,
      .gemv_row = nullptr,
      .millikernel = nullptr,
      .tiny = nullptr,
      .pack_rows = nullptr,
      .pack_panels = nullptr,
      .epilogue = EpilogueKernel<V, typename V::T>::run,
      .narrowing_epilogue = EpilogueKernel<V, In>::run,
  };
  if constexpr (V::kPairs) {
    kernels.pack_rows = pack_pairs<V, true>;
    kernels.pack_panels = pack_pairs<V, false>;
  } else {
    kernels.gemv_row = multiply_row<V>;
    kernels.millikernel = Millikernel<V>::run;
    kernels.tiny = choose_tiny_kernel<V>;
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
