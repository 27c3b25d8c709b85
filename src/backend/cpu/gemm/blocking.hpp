#pragma once

#include "backend/cpu/gemm/split.hpp"

namespace devmat::cpu {

// The cache blocking of a task. A KC×NC block of B stays in L2 while the rows of A pass by it, MC at a time.
struct Blocking {
  void (*kernel)(const Block&);
  bool dot;
  bool millikernel;  // Kernels::millikernel does the work, not `kernel`, and packs B itself
  bool packs_a;
  bool packs_b;
  bool keeps_sums;  // sums gather in scratch memory, because the kernels cannot write C's type or strides
  bool prefetches;  // the next step's operands, through a Prefetcher
  bool prefetches_c;
  Prefetch prefetch;  // for the millikernel
  int64_t kc;
  int64_t nc;
  int64_t mc;

  // Scratch memory holds packed B, packed A and the sums, in that order. Everything below counts bytes.
  int64_t b_stride;  // between the rows of a panel, or between columns for dot-product tiles
  int64_t a_stride;
  int64_t sums_stride;
  int64_t a_offset;
  int64_t sums_offset;
  int64_t scratch_bytes;
};

// Derives the blocks from the caches. It cuts the split's tasks further where scratch memory would pass its bound, and
// where that evens out the load at little cost.
Blocking choose_blocking(const Product& product, const Method& method, const Context& context, Split& split);

// How B is laid out when it is packed ahead of time: block after block along K, each as panels across all its columns.
struct PanelLayout {
  PanelLayout(int64_t k, int64_t n, const Context& context);

  int64_t kc;            // elements along K in a block
  int64_t row_stride;    // bytes
  int64_t block_stride;  // bytes
  int64_t bytes;
};

// The size of the block that starts with `left` elements to go. A short remainder joins the block before it.
inline int64_t next_block(int64_t left, int64_t size, int64_t least) { return left < size + least ? left : size; }

}  // namespace devmat::cpu
