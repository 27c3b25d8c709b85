#pragma once

// What the products with quantised and half-type weights ask of an instruction set.
#include "backend/cpu/isa.hpp"
#include "backend/cpu/quantized/panels.hpp"

namespace devmat::cpu::quantized {

// Activations are rounded to int8 this many at a time, with a scale for each such group.
inline constexpr int kGroup = 32;

// A core reads memory fastest as a few long streams at once, each prefetched only a little ahead.
inline constexpr int kStreams = 4;
inline constexpr int64_t kStreamLead = 512;  // bytes

// Rounded rows, times some groups of neighbouring panels. Those of a tile of rows lie group by group, and tiles follow
// each other.
struct PanelProduct {
  const char* weights;
  const char* rounded;
  int64_t rows;
  int64_t groups;
  int64_t panels;
  int64_t panel_bytes;
  float* sums;  // kPanelRows in each row for each panel
  int64_t sums_stride;
  const char* next_weights;  // what follows the last panel, to prefetch
};

// One way to multiply one format.
struct Method {
  int32_t group_bytes;  // of a rounded group

  // Rounds groups of one row, to `stride` bytes apart. Returns false if a value is not finite.
  bool (*round)(const float* values, int64_t groups, char* to, int64_t stride);
  // Adds the product to the sums.
  void (*multiply)(const PanelProduct&);
};

struct Methods {
  Method direct;  // multiplies the panels as they are stored
  Method tiled;   // decodes a chunk of a panel into L1 first
  int32_t tile_rows;
  int32_t most_chunk_groups;
};

// sums = A·Bᵀ, for float32 A and a half type B that are both contiguous along K. Strides count elements.
struct HalfProduct {
  const float* a;
  const uint16_t* b;
  float* sums;
  int64_t a_stride;
  int64_t b_stride;
  int64_t sums_stride;
  int64_t m;
  int64_t n;
  int64_t k;
};

struct HalfKernels {
  void (*multiply)(const HalfProduct&);
  void (*widen)(const uint16_t* from, int64_t count, float* to);
};

struct KernelSet {
  const Methods& (*methods)(WeightFormat format);
  HalfKernels float16;
  HalfKernels bfloat16;
};

// Only the sets of the target architecture are defined.
namespace portable {
extern const KernelSet kKernels;
}
namespace avx2 {
extern const KernelSet kKernels;
}
namespace avx512vnni {
extern const KernelSet kKernels;
}
namespace neondot {
extern const KernelSet kKernels;
}

// The fastest that this processor runs, within a supported instruction set.
const KernelSet& kernels_within(Isa isa);

}  // namespace devmat::cpu::quantized
