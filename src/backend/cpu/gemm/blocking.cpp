#include "backend/cpu/gemm/blocking.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "backend/cpu/gemm/tuning.hpp"

namespace devmat::cpu {
namespace {

using namespace tuning;

// The size of equal blocks of about `most` that cover `size`.
int64_t even_blocks(int64_t size, int64_t most, int64_t multiple) {
  most = std::max(most, multiple);
  return size <= most ? size : std::min(size, round_up(divide_up(size, divide_up(size, most)), multiple));
}

// An odd number of cache lines, so that rows spread over all the sets of a cache.
int64_t padded(int64_t bytes) { return (divide_up(bytes, kCacheLine) | 1) * kCacheLine; }

// Each pass along K reads and writes C, and each block of columns reads A: for a block of B of `values`, this depth
// moves the least data.
int64_t packed_depth(int64_t values, int64_t columns) {
  const auto square = static_cast<int64_t>(std::sqrt(static_cast<float>(2 * values)));
  return columns * square >= values ? square : std::min(divide_up(values, columns), kMostDepth);
}

int64_t panel_stride(int64_t columns, const Kernels& kernels) {
  return std::min<int64_t>(round_up(columns, kernels.lanes), kernels.tile_columns) * kernels.value_size;
}

void block_for_dot(const Product& p, const Machine& machine, const Split& split, Blocking& blocking) {
  const Kernels& kernels = machine.kernels;
  const bool readable = reads_input(kernels, p.k);
  blocking.packs_a = !readable || p.a.column != kernels.input_size;
  blocking.packs_b = !readable || p.b.row != kernels.input_size;
  blocking.keeps_sums |= p.bias.data != nullptr || p.activation != Activation::kNone;
  // B belongs in the first cache, but not at the price of short runs along A, which comes from further away.
  const int64_t fits = divide_up(machine.caches.level1 / 2, split.columns * kernels.value_size);
  const int64_t most = blocking.packs_a ? 256 : std::max<int64_t>(fits, 1024);
  blocking.depth = even_blocks(split.depth, most * kernels.value_depth, kDepthMultiple);
  blocking.columns = split.columns;
}

void block_for_outer(const Product& p, const Machine& machine, const Split& split, Blocking& blocking) {
  const Kernels& kernels = machine.kernels;
  const Caches& caches = machine.caches;
  blocking.packs_a = !broadcasts_in_place(p, machine);
  blocking.keeps_sums |= p.c.column != p.output_size;

  // Half the level-2 cache holds the block of B. With few rows to pass by it, the next block must arrive meanwhile.
  const int64_t level2 = split.threads > 1 ? divide_up(caches.level2, caches.threads_per_core) : caches.level2;
  int64_t values = divide_up(level2 * (split.rows <= 256 ? 25 : 50) / 100, kernels.value_size);
  const int64_t row_bytes = std::abs(p.b.row);
  const bool readable = kernels.input_size == kernels.value_size && p.b.column == kernels.input_size;
  const bool compact =
      row_bytes * split.depth <= caches.level1 * 1 || row_bytes <= kernels.tile_columns * kernels.value_size;
  blocking.packs_b = p.panels == nullptr && !(readable && (compact || split.rows <= 48));

  int64_t depth = packed_depth(values, split.columns);
  int64_t multiple = kDepthMultiple;
  if (p.panels == nullptr && !blocking.packs_b && !compact) {
    // A tile walks down B's rows, so each row is a stream of its own, and the hardware follows only so many.
    const int64_t streams = split.rows <= 6 ? 16 : 64;
    depth = std::max(streams, divide_up(caches.level1 / 2, row_bytes));
    multiple = 8;
  }
  blocking.depth = p.panels != nullptr ? PanelLayout(p.k, p.n, machine).depth
                                       : even_blocks(split.depth, depth * kernels.value_depth, multiple);
  // With a short K it is the rows of C, not B, that must fit.
  const int64_t least_depth = blocking.keeps_sums ? 4 * kLeastRowStep : kLeastRowStep;
  const int64_t weight = std::max(divide_up(blocking.depth, kernels.value_depth), std::min(split.rows, least_depth));
  blocking.columns = split.columns * weight <= values
                         ? split.columns
                         : even_blocks(split.columns, divide_up(values, weight), kernels.tile_columns);
}

// Enough rows that the driver's own work does not show, and few enough to stay in the near caches.
int64_t choose_row_step(const Blocking& blocking, const Kernels& kernels, int64_t rows) {
  const int64_t per_row = blocking.columns * (blocking.depth + 4);
  int64_t step = blocking.packs_a || blocking.keeps_sums ? 2 * kLeastRowStep : kLeastRowStep;
  while (step < rows && step < 16 * kLeastRowStep && step * per_row < 16384 * kernels.lanes) step *= 2;
  return step;
}

// Cuts long tasks where the pieces would share no packed data anyway.
void even_out(const Product& p, const Method& method, const Blocking& blocking, Split& split) {
  const float share = static_cast<float>(split.rows) / static_cast<float>(p.m) * static_cast<float>(split.columns) /
                      static_cast<float>(p.n * split.depth_parts);
  const auto pieces = static_cast<int64_t>(std::min(method.cycles * share / kLongTask, 16.0F));
  if (pieces < 2) return;
  if (!blocking.packs_a && split.columns > blocking.columns && split.columns == p.n) {
    split.columns = round_up(divide_up(split.columns, pieces), blocking.columns);
  } else if (!blocking.packs_a && split.columns > blocking.columns) {
    const int64_t blocks = divide_up(split.columns, blocking.columns);
    split.columns = std::min(blocking.columns * divide_up(blocks, pieces), split.columns);
  } else {
    const int64_t least = blocking.packs_b ? 1024 : 8 * blocking.row_step;
    split.rows = even_blocks(split.rows, std::max(divide_up(split.rows, pieces), least), kLeastRowStep);
  }
}

}  // namespace

Blocking choose_blocking(const Product& p, const Method& method, const Machine& machine, Split& split) {
  const Kernels& kernels = machine.kernels;
  Blocking blocking = {};
  blocking.dot = method.dot;
  blocking.keeps_sums = p.output_size != kernels.value_size;
  (method.dot ? block_for_dot : block_for_outer)(p, machine, split, blocking);
  if (split.depth_parts > 1) blocking.keeps_sums = false;  // each part has a C of its own
  blocking.row_step = choose_row_step(blocking, kernels, split.rows);
  const float touched =
      static_cast<float>(split.rows + split.columns) * static_cast<float>(split.depth * kernels.input_size) +
      static_cast<float>(split.rows * split.columns * p.output_size);
  blocking.prefetches = touched > static_cast<float>(machine.caches.level2 * 1);
  if (split.threads > 1) even_out(p, method, blocking, split);
  if (!blocking.packs_a && !blocking.packs_b && !blocking.keeps_sums && p.panels == nullptr) return blocking;

  const int64_t most_depth = std::min(blocking.depth + kDepthMultiple, p.k);
  const int64_t depth_bytes = divide_up(most_depth, kernels.value_depth) * kernels.value_size;
  blocking.a_stride = padded(depth_bytes);
  blocking.b_stride =
      method.dot ? blocking.a_stride : panel_stride(p.panels != nullptr ? p.n : blocking.columns, kernels);

  // Packed rows of A are kept while there are more blocks of columns to come, and sums while there is more of K.
  const bool keeps_all_sums = blocking.keeps_sums && split.depth > blocking.depth;
  if (keeps_all_sums && split.rows * padded(split.columns * kernels.value_size) > kMostSums) {
    const auto side = static_cast<int64_t>(std::sqrt(static_cast<float>(divide_up(kMostSums, kernels.value_size))));
    const int64_t most_columns = divide_up(kMostSums, std::min(split.rows, side) * kernels.value_size);
    split.columns = even_blocks(split.columns, most_columns, round_up(blocking.columns, kernels.tile_columns));
    split.rows = even_blocks(split.rows, kMostSums / padded(split.columns * kernels.value_size), kLeastRowStep);
  }
  const bool keeps_all_a = blocking.packs_a && split.columns > blocking.columns;
  if (keeps_all_a) split.rows = even_blocks(split.rows, kMostPackedA / blocking.a_stride, kLeastRowStep);

  const int64_t step_rows = std::min(split.rows, blocking.row_step + kLeastRowStep / 2);
  const int64_t b_columns = method.dot ? blocking.columns : round_up(blocking.columns, kernels.tile_columns);
  blocking.sums_stride = padded((keeps_all_sums ? split.columns : blocking.columns) * kernels.value_size);
  blocking.a_offset =
      !blocking.packs_b ? 0 : round_up(b_columns * (method.dot ? blocking.a_stride : depth_bytes), kCacheLine);
  blocking.sums_offset =
      blocking.a_offset + (!blocking.packs_a ? 0 : (keeps_all_a ? split.rows : step_rows) * blocking.a_stride);
  blocking.scratch_bytes =
      blocking.sums_offset +
      (!blocking.keeps_sums ? 0 : (keeps_all_sums ? split.rows : step_rows) * blocking.sums_stride + kCacheLine);
  return blocking;
}

PanelLayout::PanelLayout(int64_t k, int64_t n, const Machine& machine) {
  const Kernels& kernels = machine.kernels;
  const int64_t values = packed_depth(machine.caches.level2 / 2 / kernels.value_size, n);
  depth = even_blocks(k, values * kernels.value_depth, kDepthMultiple);
  row_stride = panel_stride(n, kernels);
  const int64_t all_panels = divide_up(n, kernels.tile_columns) * row_stride;
  block_stride = divide_up(depth, kernels.value_depth) * all_panels;
  bytes = divide_up(k, kernels.value_depth) * all_panels;
}

}  // namespace devmat::cpu
