#include "backend/cpu/isa.hpp"

#include <atomic>
#include <cstdlib>

#include "core/error.hpp"
#include "os/environment.hpp"
#include "os/processor.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace devmat::cpu {
namespace {

#if defined(__x86_64__)
struct Registers {
  uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;
};

// Zeros for a leaf that the processor lacks.
Registers cpuid(uint32_t leaf, uint32_t subleaf = 0) {
  Registers r;
  __get_cpuid_count(leaf, subleaf, &r.eax, &r.ebx, &r.ecx, &r.edx);
  return r;
}

bool has_all(uint32_t word, uint32_t bits) { return (word & bits) == bits; }

Isa fastest_isa() {
  if (!has_all(cpuid(1).ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) return Isa::kPortable;
  // The registers that the operating system saves on a context switch.
  constexpr uint32_t kYmmState = 0x06;
  constexpr uint32_t kZmmState = 0xE6;
  uint32_t saved = 0;
  asm volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  const Registers extended = cpuid(7);
  if (!has_all(saved, kYmmState) || !has_all(extended.ebx, bit_AVX2)) return Isa::kPortable;
  if (!has_all(saved, kZmmState) || !has_all(extended.ebx, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL)) {
    return Isa::kAvx2;
  }
  return extended.eax >= 1 && has_all(cpuid(7, 1).eax, bit_AVX512BF16) ? Isa::kAvx512Bf16 : Isa::kAvx512;
}
#elif defined(__aarch64__)
Isa fastest_isa() { return Isa::kNeon; }
#else
Isa fastest_isa() { return Isa::kPortable; }
#endif

std::string supported_names() {
  std::string names;
  for (const Isa isa : kAllIsas) {
    if (is_supported(isa)) names.append(names.empty() ? "" : ", ").append(to_string(isa));
  }
  return names;
}

std::string model_text() {
#if defined(__x86_64__)
  const Registers brand[] = {cpuid(0x80000002), cpuid(0x80000003), cpuid(0x80000004), {}};
  return reinterpret_cast<const char*>(brand);
#else
  return os::processor_model();
#endif
}

}  // namespace

const char* to_string(Isa isa) {
  switch (isa) {
#define DEVMAT_X(id, name) \
  case Isa::id: return #name;
    DEVMAT_ISAS(DEVMAT_X)
#undef DEVMAT_X
  }
  return "unknown";
}

bool is_supported(Isa isa) {
  const Isa fastest = fastest_isa();
  return isa == Isa::kNeon ? isa == fastest : isa <= fastest;
}

bool has_byte_dot_product([[maybe_unused]] Isa isa) {
#if defined(__x86_64__)
  return isa >= Isa::kAvx512 && has_all(cpuid(7).ecx, bit_AVX512VNNI);
#else
  return isa == Isa::kNeon && os::has_arm_dot_product();
#endif
}

Isa choose_isa(const char* forced) {
  if (forced == nullptr || *forced == '\0') return fastest_isa();
  for (const Isa isa : kAllIsas) {
    if (!os::equal_ignoring_case(forced, to_string(isa))) continue;
    if (is_supported(isa)) return isa;
    fail(Status::kUnsupported, "DEVMAT_CPU_ISA is {}, which this processor cannot run; unset it or choose from: {}",
         quote(forced), supported_names());
  }
  fail(Status::kInvalidArgument, "DEVMAT_CPU_ISA is {}, which names no instruction set; unset it or choose from: {}",
       quote(forced), supported_names());
}

Isa active_isa() {
  static constinit std::atomic<int32_t> chosen{-1};
  int32_t value = chosen.load(std::memory_order_relaxed);
  if (value < 0) {
    value = static_cast<int32_t>(choose_isa(os::setting("DEVMAT_CPU_ISA").c_str()));
    chosen.store(value, std::memory_order_relaxed);
  }
  return static_cast<Isa>(value);
}

std::string processor_name() {
  const std::string text = model_text();
  const size_t first = text.find_first_not_of(' ');
  if (first == std::string::npos) return "unknown processor";
  return text.substr(first, text.find_last_not_of(' ') - first + 1);
}

}  // namespace devmat::cpu
