#pragma once

#include <cstdint>

// The numbers that the planner works with, one table for each instruction set. The words are BLIS's:
//
//   MR × NR   the micro-tile of C that a micro-kernel keeps in registers. A panel of B is NR wide
//   KC × NC   the block of B that stays in L2, packed or in place. blocking.cpp derives both from the caches' sizes
//   MC        the rows of A in one call of the kernels, each of which meets every panel of that block
//
// C is row-major here, so A and B have the roles that B and A have in BLIS. The millikernel, as in BLIS's unpacked
// path, takes all the rows of a skinny product through one panel at a time.
namespace devmat::cpu {

// Estimates in cycles, for a core that starts two vector FMAs a cycle. They only rank ways of doing one product.
struct CycleCosts {
  float fma = 0.5F;                 // a vector
  float partial_vector = 0.4F;      // what part of a vector costs beyond a whole one, without masks
  float min_k_step = 3;             // a step along K of however small a tile
  float narrow_tile_factor = 1.2F;  // the slowdown of a tile that needs a load for each FMA
  float dot_tile_factor = 1.1F;     // the slowdown of dot-product tiles, which load more
  float store = 1.5F;               // a vector of C
  float horizontal_sum = 2.5F;      // an element of C from a dot-product tile
  float pack_copy = 1.5F;           // a vector
  float pack_transpose = 2.8F;      // a vector
  float pack_gather = 1.2F;         // an element
  float epilogue = 4;               // a vector of C
  float pass_overhead = 60;         // starting to pack, or an epilogue
  float planning = 150;             // comparing the methods

  float l2_byte = 1.0F / 24;     // the least that reading a byte takes, however little is done with it
  float l3_byte = 1.0F / 32;     // reading a byte from beyond L2
  float false_sharing = 150;     // a row of C that two threads write to, and prefetch each other's part of
  float split_row = 30;          // a row of an operand beyond L2 that two threads each read a part of
  float reduce_element = 0.5F;   // an element of each partial C, when K is split
  float reduce_overhead = 1000;  // starting that reduction
  float min_per_thread = 4000;   // less work than this does not pay for a thread
  float max_per_task = 400'000;  // longer tasks are cut up, so that other threads can steal from a slow one
};

// Each instruction set's table is below. The defaults come from timings on AVX2.
struct Tuning {
  // Register blocking.
  int nr_vectors;                // NR of the main micro-kernel, in vectors
  int max_nr_vectors;            // NR of the widest one, and the most columns of a dot-product tile
  int mr[4];                     // MR for an NR of 1, 2, ... vectors
  int dot_mr[4];                 // MR of a dot-product tile of 1, 2, ... columns
  int panel_prefetch_bytes = 0;  // how far ahead in a packed panel to prefetch; 0 leaves it to the hardware

  // Cache blocking. KC counts values.
  int64_t max_kc = 1024;
  int64_t millikernel_max_kc = 256;
  int64_t unpacked_kc = 64;           // for a millikernel that reads B in place
  int64_t dot_packed_kc = 256;        // for dot-product tiles on a packed A, which should still be in cache when read
  int64_t min_fmas_per_call = 16384;  // MC grows until a call has this many vector FMAs, which hide the driver's work
  int64_t min_m_per_packed_b = 1024;  // a task that packs B is not cut into fewer rows just to balance the load

  // Tiny products go straight to a micro-kernel, and skip the planner.
  int64_t tiny_max_fmas = 12288;    // of vectors
  int64_t tiny_max_vectors = 1024;  // of B, and of C
  int64_t tiny_max_m = 64;          // if the vectors are half empty
  int64_t tiny_max_mk = 1024;       // however empty they are

  // Skinny products.
  int64_t dot_max_n = 64;      // the widest C that dot-product tiles are considered for
  int64_t skinny_max_m = 256;  // so few rows use up a block of B that the next one is prefetched, and needs room in L2
  int64_t skinny_max_n = 256;

  // A triangle of a C that is at most this many panels wide is computed as the whole square.
  int64_t whole_square_max_panels = 3;

  // When to pack.
  int64_t unpacked_a_max_stride = 256;      // bytes along K, for a skinny C
  int64_t pack_a_min_panels = 6;            // the millikernel reads A again for each panel, and a packed A is faster
  int64_t unpacked_b_max_m = 18;            // more rows gain from packing each panel
  int64_t unpacked_b_max_m_beyond_l2 = 14;  // the same, if a panel is one cache line wide
  // B is read in place if its rows are at most this many bytes apart; 0 is never.
  int64_t narrow_b_max_stride = 0;  // whatever K is, for the few rows below: A is then not prefetched
  int64_t narrow_b_max_m = 64;
  int64_t small_b_max_stride = 0;  // if it takes a third of L2 at most
  // Rows of B that are a multiple of this many bytes apart alias in the caches: a panel gets only a few sets. The
  // millikernel pays off all the same for a long K and a panel of one line, up to the second figure.
  int64_t aliasing_stride = 2048;
  int64_t severe_aliasing_stride = 16384;

  // Prefetching. Left to the hardware, each row of a block of B is a stream, and it follows only so many.
  int64_t prefetch_streams = 32;
  int64_t one_line_prefetch_streams = 8;  // if a tile takes one line from each, and each is on a page of its own
  int64_t streamed_b_max_m = 8;           // the most rows for which that beats software prefetching
  int64_t stream_min_bytes = 512;         // the shortest row that the hardware follows
  int64_t prefetch_min_k = 48;            // with a shorter K, software prefetching only gets in the hardware's way
  int64_t prefetch_c_min_k = 8;

  CycleCosts cycles = {};
};

// Timed on AMD Zen.
inline constexpr Tuning kAvx2Tuning = {.nr_vectors = 2,
                                       .max_nr_vectors = 4,
                                       .mr = {12, 6, 4, 2},
                                       .dot_mr = {8, 6, 4, 3},
                                       .narrow_b_max_stride = 256,
                                       .small_b_max_stride = 1000};

// Untimed: the register blocks follow from the number of registers. AVX-512 BF16 shares AVX-512's table.
inline constexpr Tuning kAvx512Tuning = {
    .nr_vectors = 4, .max_nr_vectors = 4, .mr = {12, 12, 8, 6}, .dot_mr = {8, 8, 6, 6}, .panel_prefetch_bytes = 1024};
inline constexpr Tuning kNeonTuning = {
    .nr_vectors = 4, .max_nr_vectors = 4, .mr = {8, 8, 6, 6}, .dot_mr = {8, 8, 6, 6}};
inline constexpr Tuning kPortableTuning = {.nr_vectors = 2, .max_nr_vectors = 2, .mr = {4, 4}, .dot_mr = {4, 4}};

// The same for every instruction set.
inline constexpr int64_t kPageBytes = 4096;
inline constexpr int64_t kKcMultiple = 32;  // elements, so that rows keep their alignment
inline constexpr int64_t kMcMultiple = 24;  // a multiple of every MR

// Bounds on a thread's scratch memory. With the block of B they stay below 32 MiB.
inline constexpr int64_t kMaxPackedABytes = 8 << 20;
inline constexpr int64_t kMaxAccumulatorBytes = 8 << 20;
inline constexpr int64_t kMaxSplitKBytes = 2 << 20;  // a partial C

}  // namespace devmat::cpu
