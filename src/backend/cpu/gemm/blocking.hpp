#pragma once

#include "backend/cpu/gemm/split.hpp"

namespace devmat::cpu {

// How a task walks through its part of a product. A block of B, `depth` by `columns`, stays in the level-2 cache while
// the rows of A pass by it, `row_step` at a time.
struct Blocking {
  void (*kernel)(const Block&);
  bool dot;
  bool strips;  // Kernels::strips does the work, not `kernel`, and packs B itself
  bool packs_a;
  bool packs_b;
  bool keeps_sums;  // sums gather in scratch memory, because the kernels cannot write C's type or strides
  bool prefetches;  // the next step's operands, through a Prefetcher
  bool far_c;
  Fetch fetch;  // for strips
  int64_t depth;
  int64_t columns;
  int64_t row_step;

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
Blocking choose_blocking(const Product& product, const Method& method, const Machine& machine, Split& split);

// How B is laid out when it is packed ahead of time: block after block along K, each as panels across all its columns.
struct PanelLayout {
  PanelLayout(int64_t k, int64_t n, const Machine& machine);

  int64_t depth;         // elements along K in a block
  int64_t row_stride;    // bytes
  int64_t block_stride;  // bytes
  int64_t bytes;
};

// The size of the block that starts with `left` elements to go. A short remainder joins the block before it.
inline int64_t next_block(int64_t left, int64_t size, int64_t least) { return left < size + least ? left : size; }

}  // namespace devmat::cpu
