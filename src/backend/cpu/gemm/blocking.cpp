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

int64_t square_root(int64_t x) { return static_cast<int64_t>(std::sqrt(static_cast<float>(x))); }

// Each pass along K reads and writes C, and each block of columns reads A: for a block of B of `values`, this depth
// moves the least data.
int64_t packed_depth(int64_t values, int64_t columns) {
  const int64_t square = square_root(2 * values);
  return columns * square >= values ? square : std::min(divide_up(values, columns), kMostDepth);
}

int64_t panel_stride(int64_t columns, const Kernels& kernels) {
  return std::min<int64_t>(round_up(columns, kernels.lanes), kernels.tile_columns) * kernels.value_size;
}

class Blocker {
 public:
  Blocker(const Product& product, const Method& method, const Machine& machine, Split& split)
      : p_(product), method_(method), machine_(machine), kernels_(machine.kernels), split_(split) {}

  Blocking choose() {
    plan_.dot = method_.dot;
    plan_.keeps_sums = p_.output_size != kernels_.value_size;
    method_.dot ? block_for_dot() : block_for_outer();
    if (split_.depth_parts > 1) plan_.keeps_sums = false;  // each part has a C of its own
    choose_row_step();
    if (split_.threads > 1) even_out();
    if (plan_.packs_a || plan_.packs_b || plan_.keeps_sums || p_.panels != nullptr) lay_out_scratch();
    return plan_;
  }

 private:
  int64_t values_in(int64_t bytes) const { return divide_up(bytes, kernels_.value_size); }

  // Whether a task's operands take more than this many level-2 caches.
  bool exceeds_level2(int64_t times) const {
    const auto rows = static_cast<float>(split_.rows);
    const auto columns = static_cast<float>(split_.columns);
    const float elements = (rows + columns) * static_cast<float>(split_.depth) + rows * columns;
    return elements * static_cast<float>(kernels_.input_size) > static_cast<float>(times * machine_.caches.level2);
  }

  void block_for_dot() {
    const bool readable = reads_input(kernels_, p_.k);
    plan_.kernel = kernels_.dot;
    plan_.packs_a = !readable || p_.a.column != kernels_.input_size;
    plan_.packs_b = !readable || p_.b.row != kernels_.input_size;
    plan_.keeps_sums |= p_.bias.data != nullptr || p_.activation != Activation::kNone;
    // A comes from far away, which long runs suit, so B may take much of the level-2 cache.
    const int64_t most =
        plan_.packs_a ? kPackedDotDepth : divide_up(values_in(machine_.caches.level2 / 4), split_.columns);
    plan_.depth = even_blocks(split_.depth, most * kernels_.value_depth, kDepthMultiple);
    plan_.columns = split_.columns;
    // The hardware follows the few long rows of a matrix times a vector better by itself.
    const bool long_rows = plan_.depth * kernels_.input_size >= 2 * kLongRowBytes;
    plan_.prefetches = !plan_.packs_a && !(split_.columns == 1 && long_rows) && exceeds_level2(1);
  }

  void block_for_outer() {
    const Caches& caches = machine_.caches;
    plan_.kernel = kernels_.outer;
    plan_.packs_a = !broadcasts_in_place(p_, machine_);
    plan_.keeps_sums |= p_.c.column != p_.output_size;

    const int64_t row_bytes = std::abs(p_.b.row);
    const bool readable =
        p_.panels == nullptr && kernels_.input_size == kernels_.value_size && p_.b.column == kernels_.input_size;
    const bool compact =
        row_bytes * split_.depth <= caches.level1 || row_bytes <= kernels_.tile_columns * kernels_.value_size;
    const bool streams_b = readable && !compact && split_.rows <= kMostRowsInPlace;
    plan_.packs_b = p_.panels == nullptr && !(readable && compact) && !streams_b;
    if (streams_b && split_.rows == 1 && split_.columns * kernels_.value_size >= kLongRowBytes) {
      plan_.kernel = kernels_.sweep;
      plan_.depth = split_.depth;
      plan_.columns = even_blocks(split_.columns, values_in(caches.level1 / 2), kernels_.tile_columns);
      return;
    }

    // A block of B takes half the level-2 cache, or less if the next one must arrive meanwhile. In place, its rows are
    // too far apart for any cache but the first to hold them well.
    const int64_t level2 = split_.threads > 1 ? divide_up(caches.level2, caches.threads_per_core) : caches.level2;
    const bool one_tile = split_.rows <= kernels_.tile_rows;
    const int64_t values = values_in(streams_b && !one_tile    ? caches.level1
                                     : split_.rows <= kFewRows ? level2 / 4
                                                               : level2 / 2);
    if (p_.panels != nullptr) {
      plan_.depth = PanelLayout(p_.k, p_.n, machine_).depth;
    } else if (streams_b) {
      const int64_t streams = one_tile ? kStreamsOfOneTile : kStreams;
      plan_.depth = even_blocks(split_.depth, std::max(streams, divide_up(caches.level1 / 2, row_bytes)), 8);
    } else {
      plan_.depth =
          even_blocks(split_.depth, packed_depth(values, split_.columns) * kernels_.value_depth, kDepthMultiple);
    }
    // With a short K it is the sums, not B, that must fit.
    const int64_t rows_of_c = plan_.keeps_sums ? std::min(split_.rows, 4 * kLeastRowStep) : 1;
    const int64_t weight = std::max(divide_up(plan_.depth, kernels_.value_depth), rows_of_c);
    plan_.columns = split_.columns * weight <= values
                        ? split_.columns
                        : even_blocks(split_.columns, divide_up(values, weight), kernels_.tile_columns);
    // Many rows reuse what they fetch so often that a near miss does not show.
    plan_.prefetches = split_.depth >= kLeastDepthToPrefetch && exceeds_level2(split_.rows <= kMostRowsInPlace ? 2 : 4);
  }

  void choose_row_step() {
    // Transposes move whole cache lines.
    plan_.row_step = plan_.packs_a || plan_.keeps_sums ? 2 * kLeastRowStep : kLeastRowStep;
    const int64_t per_row = plan_.columns * (plan_.depth + 4);
    while (plan_.row_step < std::min(split_.rows, 16 * kLeastRowStep) &&
           plan_.row_step * per_row < kLeastStepWork * kernels_.lanes) {
      plan_.row_step *= 2;
    }
  }

  // Cuts long tasks where the pieces would share no packed data anyway.
  void even_out() {
    const float share = static_cast<float>(split_.rows) / static_cast<float>(p_.m) *
                        static_cast<float>(split_.columns) / static_cast<float>(p_.n * split_.depth_parts);
    const auto pieces = static_cast<int64_t>(std::min(method_.cycles * share / kLongTask, 16.0F));
    if (pieces < 2) return;
    if (!plan_.packs_a && split_.columns > plan_.columns) {
      const int64_t blocks = divide_up(split_.columns, plan_.columns);
      split_.columns = std::min(plan_.columns * divide_up(blocks, pieces), split_.columns);
    } else {
      const int64_t least = plan_.packs_b ? kLeastRowsPerPack : 8 * plan_.row_step;
      split_.rows = even_blocks(split_.rows, std::max(divide_up(split_.rows, pieces), least), kLeastRowStep);
    }
  }

  void lay_out_scratch() {
    const int64_t size = kernels_.value_size;
    const int64_t depth_bytes = divide_up(std::min(plan_.depth + kDepthMultiple, p_.k), kernels_.value_depth) * size;
    plan_.a_stride = padded(depth_bytes);
    plan_.b_stride = plan_.dot ? plan_.a_stride : panel_stride(p_.panels != nullptr ? p_.n : plan_.columns, kernels_);

    // Sums are kept while there is more of K to come, and packed rows of A while there are more blocks of columns.
    const bool keeps_all_sums = plan_.keeps_sums && split_.depth > plan_.depth;
    if (keeps_all_sums && split_.rows * padded(split_.columns * size) > kMostSums) {
      const int64_t rows = std::min(split_.rows, square_root(values_in(kMostSums)));
      split_.columns =
          even_blocks(split_.columns, values_in(kMostSums) / rows, round_up(plan_.columns, kernels_.tile_columns));
      split_.rows = even_blocks(split_.rows, kMostSums / padded(split_.columns * size), kLeastRowStep);
    }
    const bool keeps_all_a = plan_.packs_a && split_.columns > plan_.columns;
    if (keeps_all_a) split_.rows = even_blocks(split_.rows, kMostPackedA / plan_.a_stride, kLeastRowStep);

    const int64_t step_rows = std::min(split_.rows, plan_.row_step + kLeastRowStep / 2);
    const int64_t b_bytes =
        plan_.dot ? plan_.columns * plan_.b_stride : round_up(plan_.columns, kernels_.tile_columns) * depth_bytes;
    const int64_t a_bytes = (keeps_all_a ? split_.rows : step_rows) * plan_.a_stride;
    plan_.sums_stride = padded((keeps_all_sums ? split_.columns : plan_.columns) * size);
    const int64_t sums_bytes = (keeps_all_sums ? split_.rows : step_rows) * plan_.sums_stride + kCacheLine;
    plan_.a_offset = plan_.packs_b ? round_up(b_bytes, kCacheLine) : 0;
    plan_.sums_offset = plan_.a_offset + (plan_.packs_a ? a_bytes : 0);
    plan_.scratch_bytes = plan_.sums_offset + (plan_.keeps_sums ? sums_bytes : 0);
  }

  const Product& p_;
  const Method& method_;
  const Machine& machine_;
  const Kernels& kernels_;
  Split& split_;
  Blocking plan_ = {};
};

}  // namespace

Blocking choose_blocking(const Product& product, const Method& method, const Machine& machine, Split& split) {
  return Blocker(product, method, machine, split).choose();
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
