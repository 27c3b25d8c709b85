#include "backend/cpu/gemm/templates/kernel_set.hpp"

namespace devmat::cpu {
namespace {

// For any processor: the compiler turns these vectors into whatever it has. The tiles fit 16 registers without a
// fused multiply-add.
template <class T>
struct Portable : Vectors<T, 16> {
  static constexpr const Tuning& kTuning = kPortableTuning;
};

}  // namespace

const Kernels& DEVMAT_ISA::kernels(DType input) { return kernels_of<Portable>(input); }

}  // namespace devmat::cpu
