#include "backend/cpu/gemm/gemm.hpp"
#include "backend/cpu/gemm/processor.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu {

Processor::Processor() {
#define DEVMAT_X(id, T, name, abi, value) kernels[value] = &kernels_for(active_isa(), DType::id);
  DEVMAT_FLOAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
}

const Kernels& kernels_for(Isa isa, DType input) {
  switch (isa) {
#if defined(__x86_64__)
    case Isa::kAvx2: return avx2::kernels(input);
    case Isa::kAvx512: return avx512::kernels(input);
    case Isa::kAvx512Bf16: return avx512bf16::kernels(input);
#elif defined(__aarch64__)
    case Isa::kNeon: return neon::kernels(input);
#endif
    default: return portable::kernels(input);
  }
}

Context default_context(DType input) { return {active_kernels(input), lazy_processor.get().caches, num_threads()}; }

void gemm_of_sparse(const Gemm& problem) {
  if (!try_sparse_gemm(problem, default_context(problem.input))) gemm(problem);
}

}  // namespace devmat::cpu
