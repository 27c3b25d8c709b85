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

  // Along K.
  bool a_is_strided() const { return p_.a.column != kernels_.input_size; }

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
    plan_.packs_a = !readable || a_is_strided();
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
    plan_.kernel = kernels_.outer;
    plan_.packs_a = !broadcasts_in_place(p_, machine_);
    plan_.keeps_sums |= p_.c.column != p_.output_size;
    plan_.far_c = split_.rows * split_.columns * kernels_.value_size > machine_.caches.level1 &&
                  split_.depth >= kLeastDepthToFetchC;

    const bool suits_strips = kernels_.strips != nullptr && split_.columns >= kernels_.tile_columns;
    const bool narrow = panel_bytes() <= kCacheLine;
    if (p_.panels != nullptr) {
      const bool some_rows = split_.rows > kernels_.streamed_rows && split_.rows <= kFewRows;
      const int64_t depth = PanelLayout(p_.k, p_.n, machine_).depth;
      if (!narrow && suits_strips && some_rows && exceeds_level2(1)) return use_strips(Fetch::kNextPanel, depth);
      use_blocks(depth, room_for_b());
      // Panels are one long stream, which the hardware serves best while few rows hurry through them.
      if (split_.rows <= kMostRowsInPlace) plan_.prefetches &= some_rows && exceeds_level2(16);
      return;
    }
    if (kernels_.input_size != kernels_.value_size || p_.b.column != kernels_.input_size) return pack_b(kMostDepth);
    const int64_t row_bytes = std::abs(p_.b.row);
    if (row_bytes * split_.depth <= machine_.caches.level1 || row_bytes <= panel_bytes()) {
      return use_blocks(deep_blocks(kMostDepth), room_for_b());
    }

    // B can be read where it lies, but its rows are too far apart for a tile to reach them quickly.
    const int64_t width_bytes = split_.columns * kernels_.value_size;
    if (split_.rows == 1 && width_bytes >= kLongRowBytes) return sweep_b();
    narrow ? fetch_lines_of_b(suits_strips) : fetch_runs_of_b(suits_strips);
  }

  // A tile takes several lines from each row of B.
  void fetch_runs_of_b(bool suits_strips) {
    if (split_.rows <= kMostRowsInPlace) return read_b_in_place(suits_strips);
    if (!suits_strips || p_.b.row % kCrowdedBytes == 0 || split_.rows > kFewRows) return pack_b(kMostDepth);
    pack_b_in_strips();
  }

  // A tile takes just one line from each row of B, which is slow if B is far away.
  void fetch_lines_of_b(bool suits_strips) {
    const bool far = exceeds_level2(2);
    const bool own_pages = std::abs(p_.b.row) > kPageBytes;
    if (far && own_pages && split_.rows <= kMostRowsOnPages) return stream_b(kFewStreams);
    // Too few tiles to wait for a line from each row must read memory along the rows.
    if (far && suits_strips && split_.rows <= (own_pages ? kMostRowsInFarPlace : kernels_.tile_rows)) {
      const int64_t depth = std::clamp(room_for_b() / split_.columns, 2 * kFewStreams, kDepthInPlace);
      return use_strips(Fetch::kNextBlock, even_blocks(split_.depth, depth, 8));
    }
    const bool crowded =
        split_.depth < kLeastDepthToPrefetch ? p_.b.row % kCrowdedBytes == 0 : p_.b.row % kVeryCrowdedBytes == 0;
    // Strips leave A to the hardware, which does not follow a large one across its rows.
    const bool large_a = a_is_strided() && split_.rows >= split_.columns;
    if (far && (!suits_strips || crowded || large_a)) return pack_b(round_up(4 * split_.rows, kDepthMultiple));
    if (split_.rows > kFewRows / 2) return pack_b(kMostDepth);
    // With a short K the work is in writing C, which strips would do down its columns.
    if (split_.rows > kernels_.streamed_rows && !crowded && split_.depth <= (far ? kFewStreams : kStreams)) {
      return use_blocks(split_.depth, room_for_b());
    }
    if (split_.rows <= (far ? kMostRowsInFarPlace : kMostRowsInPlace)) return read_b_in_place(suits_strips);
    suits_strips && !crowded ? pack_b_in_strips() : pack_b(kMostDepth);
  }

  void read_b_in_place(bool suits_strips) {
    if (!suits_strips || split_.rows <= kernels_.streamed_rows) return stream_b(kStreams);
    use_strips(Fetch::kNextPanel, even_blocks(split_.depth, kDepthInPlace, 8));
  }

  void pack_b_in_strips() {
    plan_.packs_b = true;
    plan_.packs_a |=
        a_is_strided() && split_.depth > kDepthInPlace && split_.columns >= kLeastPanelsToPackA * kernels_.tile_columns;
    use_strips(Fetch::kNextPanel, even_blocks(split_.depth, std::min(room_for_row(), kMostStripDepth), kDepthMultiple));
  }

  int64_t panel_bytes() const { return int64_t{kernels_.tile_columns} * kernels_.value_size; }

  // In values. A block of B takes half the level-2 cache, or less if the next one must arrive meanwhile.
  int64_t room_for_b() const {
    const Caches& caches = machine_.caches;
    const int64_t level2 = split_.threads > 1 ? divide_up(caches.level2, caches.threads_per_core) : caches.level2;
    return values_in(split_.rows <= kFewRows ? level2 / 4 : level2 / 2);
  }

  // In values, for a row of a block of A, which comes by once for each panel, or of C, which may need finishing.
  int64_t room_for_row() const { return divide_up(values_in(machine_.caches.level2 / 4), split_.rows); }

  int64_t deep_blocks(int64_t most) const {
    const int64_t values = std::min(packed_depth(room_for_b(), split_.columns), most);
    return even_blocks(split_.depth, values * kernels_.value_depth, kDepthMultiple);
  }

  void sweep_b() {
    plan_.kernel = kernels_.sweep;
    plan_.depth = split_.depth;
    plan_.columns = even_blocks(split_.columns, values_in(machine_.caches.level1 / 2), kernels_.tile_columns);
  }

  // In place, a few rows at a time: each is a stream for the hardware to follow.
  void stream_b(int64_t streams) {
    const int64_t level1 = machine_.caches.level1;
    const int64_t depth = even_blocks(split_.depth, std::max(streams, divide_up(level1 / 2, std::abs(p_.b.row))), 8);
    use_blocks(depth, split_.rows <= kernels_.streamed_rows ? room_for_b() : values_in(level1));
  }

  void pack_b(int64_t most_depth) {
    plan_.packs_b = true;
    // With few columns and rows, the blocks of A are as large as those of B, and need room too.
    if (split_.rows <= kFewRows && split_.columns <= kFewColumns) {
      most_depth = std::min(most_depth, std::max(room_for_b() / (split_.columns + split_.rows), kMostStripDepth));
    }
    use_blocks(deep_blocks(most_depth), room_for_b());
  }

  void use_blocks(int64_t depth, int64_t values) {
    plan_.depth = depth;
    // With a short K it is the sums, not B, that must fit.
    const int64_t rows_of_c = plan_.keeps_sums ? std::min(split_.rows, 4 * kLeastRowStep) : 1;
    const int64_t weight = std::max(divide_up(depth, kernels_.value_depth), rows_of_c);
    plan_.columns = split_.columns * weight <= values
                        ? split_.columns
                        : even_blocks(split_.columns, divide_up(values, weight), kernels_.tile_columns);
    // Many rows reuse what they fetch so often that a near miss does not show.
    plan_.prefetches = split_.depth >= kLeastDepthToPrefetch && (plan_.packs_b || p_.panels != nullptr) &&
                       exceeds_level2(split_.rows <= 2 * kLeastRowStep ? 2 : 4);
    // Only tiles whose A is contiguous along K prefetch.
    plan_.packs_a |= plan_.prefetches && a_is_strided() && split_.columns > 2 * kernels_.tile_columns;
    // Each block of columns reads A again. A packed copy is on huge pages, and in one piece.
    plan_.packs_a |=
        split_.columns > 2 * plan_.columns && split_.rows * depth * kernels_.input_size > machine_.caches.level2;
  }

  void use_strips(Fetch fetch, int64_t depth) {
    plan_.strips = true;
    plan_.fetch = fetch == Fetch::kNextPanel && exceeds_level2(1) ? Fetch::kFarPanel : fetch;
    plan_.depth = depth;
    plan_.columns = even_blocks(split_.columns, room_for_row(), kernels_.tile_columns);
  }

  void choose_row_step() {
    if (plan_.strips || (!plan_.dot && split_.rows <= 4 * kLeastRowStep)) {
      plan_.row_step = split_.rows;
      return;
    }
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
    const int64_t b_bytes = plan_.dot ? plan_.columns * plan_.b_stride
                                      : round_up(plan_.strips ? 1 : plan_.columns, kernels_.tile_columns) * depth_bytes;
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
