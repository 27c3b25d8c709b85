#include "backend/cpu/quantized/kernels.hpp"

namespace devmat::cpu::quantized {

const KernelSet& kernels_within(Isa isa) {
#if defined(__x86_64__)
  if (isa != Isa::kPortable) return has_byte_dot_product(isa) ? avx512vnni::kKernels : avx2::kKernels;
#elif defined(__aarch64__)
  if (has_byte_dot_product(isa)) return neondot::kKernels;
#endif
  return portable::kKernels;
}

}  // namespace devmat::cpu::quantized
