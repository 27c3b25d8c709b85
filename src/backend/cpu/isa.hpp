#pragma once

#include <cstdint>
#include <string>

// X(enumerator, name), from the slowest to the fastest. CMakeLists.txt has each one's compiler flags.
#define DEVMAT_ISAS(X)   \
  X(kPortable, portable) \
  X(kNeon, neon)         \
  X(kAvx2, avx2)         \
  X(kAvx512, avx512)     \
  X(kAvx512Bf16, avx512bf16)

namespace devmat::cpu {

// An instruction set that we have kernels for.
enum class Isa : int32_t {
#define DEVMAT_X(id, name) id,
  DEVMAT_ISAS(DEVMAT_X)
#undef DEVMAT_X
};

inline constexpr Isa kAllIsas[] = {
#define DEVMAT_X(id, name) Isa::id,
    DEVMAT_ISAS(DEVMAT_X)
#undef DEVMAT_X
};

const char* to_string(Isa isa);

// Whether both the processor and the operating system support it.
bool is_supported(Isa isa);

// Whether this processor adds a four-way dot product of bytes to a supported set: VNNI to AVX-512, or dotprod to NEON.
bool has_byte_dot_product(Isa isa);

// The set that `forced` names, or the fastest supported one if it is null or empty. Fails for a name that is unknown or
// not supported.
Isa choose_isa(const char* forced);

// choose_isa() of DEVMAT_CPU_ISA, fixed by the first call that succeeds.
Isa active_isa();

// The processor's model, such as "AMD EPYC 9B45".
std::string processor_name();

}  // namespace devmat::cpu
