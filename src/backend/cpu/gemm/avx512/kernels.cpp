#include "backend/cpu/gemm/avx512/vectors.hpp"
#include "backend/cpu/gemm/templates/kernel_set.hpp"

namespace devmat::cpu {

const Kernels& DEVMAT_ISA::kernels(DType input) { return kernels_of<Avx512>(input); }

}  // namespace devmat::cpu
