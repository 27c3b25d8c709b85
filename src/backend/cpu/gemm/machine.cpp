#include "backend/cpu/gemm/gemm.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "os/mutex.hpp"

namespace devmat::cpu {
namespace {

// What never changes, found once so that a tiny product does not pay for it.
struct Processor {
  Caches caches = find_caches();
  const Kernels* kernels[static_cast<int32_t>(DType::kBFloat16) + 1] = {};

  Processor() {
#define DEVMAT_X(id, T, name, abi, value) kernels[value] = &kernels_for(active_isa(), DType::id);
    DEVMAT_FLOAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
  }
};

constinit os::Lazy<Processor> lazy_processor;

}  // namespace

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

Machine this_machine(DType input) {
  const Processor& processor = lazy_processor.get();
  return {*processor.kernels[static_cast<int32_t>(input)], processor.caches, num_threads()};
}

void gemm(const Gemm& problem) { gemm(problem, this_machine(problem.input)); }

}  // namespace devmat::cpu
