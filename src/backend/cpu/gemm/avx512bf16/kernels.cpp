#include "backend/cpu/gemm/avx512/vectors.hpp"
#include "backend/cpu/gemm/templates/kernel_set.hpp"

namespace devmat::cpu {
namespace {

// Each lane of A and B holds two bfloat16 that are neighbours along K, and one instruction adds both their products to
// a float. It treats subnormals as zero.
struct Avx512Pairs : Avx512<float> {
  static constexpr bool kPairs = true;

  static DEVMAT_INLINE void add_in_place(Vec& sum, Vec a, Vec b) {
    sum = _mm512_dpbf16_ps(sum, __m512bh(a), __m512bh(b));
#ifdef __AVX512F__  // emulated vectors are not registers
    asm volatile("" : "+v"(sum));
#endif
  }
};

}  // namespace

const Kernels& DEVMAT_ISA::kernels(DType input) {
  return input == DType::kBFloat16 ? kKernels<Avx512Pairs, BFloat16> : avx512::kernels(input);
}

}  // namespace devmat::cpu
