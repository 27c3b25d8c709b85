#include "backend/cpu/gemm/blocking.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "backend/cpu/gemm/tuning.hpp"

namespace devmat::cpu {
namespace {

// The size of equal blocks of about `most` that cover `size`.
int64_t even_blocks(int64_t size, int64_t most, int64_t multiple) {
  most = std::max(most, multiple);
  return size <= most ? size : std::min(size, round_up(divide_up(size, divide_up(size, most)), multiple));
}

// An odd number of cache lines, so that rows spread over all the sets of a cache.
int64_t padded(int64_t bytes) { return (divide_up(bytes, kCacheLine) | 1) * kCacheLine; }

int64_t square_root(int64_t x) { return static_cast<int64_t>(std::sqrt(static_cast<float>(x))); }

// Each pass along K reads and writes C, and each block of columns reads A: for a block of B of `values`, this KC
// moves the least data.
int64_t best_kc(int64_t values, int64_t columns, const Tuning& tuning) {
  const int64_t square = square_root(2 * values);
  return columns * square >= values ? square : std::min(divide_up(values, columns), tuning.max_kc);
}

int64_t panel_stride(int64_t columns, const Kernels& kernels) {
  return std::min<int64_t>(round_up(columns, kernels.lanes), kernels.nr) * kernels.value_size;
}

class Blocker {
 public:
  Blocker(const Product& product, const Method& method, const Context& context, Split& split)
      : p_(product),
        method_(method),
        context_(context),
        kernels_(context.kernels),
        tuning_(kernels_.tuning),
        split_(split) {}

  Blocking choose() {
    plan_.dot = method_.dot;
    plan_.keeps_sums = p_.output_size != kernels_.value_size;
    method_.dot ? block_for_dot() : block_for_outer();
    if (split_.depth_parts > 1) plan_.keeps_sums = false;  // each part has a C of its own
    choose_mc();
    if (split_.threads > 1) balance_load();
    if (plan_.packs_a || plan_.packs_b || plan_.keeps_sums || p_.panels != nullptr) lay_out_scratch();
    return plan_;
  }

 private:
  int64_t values_in(int64_t bytes) const { return divide_up(bytes, kernels_.value_size); }

  // Along K.
  bool a_is_strided() const { return p_.a.column != kernels_.input_size; }

  // Whether a task's operands take more than this many L2 caches.
  bool exceeds_level2(int64_t times) const {
    const auto rows = static_cast<float>(split_.rows);
    const auto columns = static_cast<float>(split_.columns);
    const float elements = (rows + columns) * static_cast<float>(split_.depth) + rows * columns;
    return elements * static_cast<float>(kernels_.input_size) > static_cast<float>(times * context_.caches.level2);
  }

  void block_for_dot() {
    const bool readable = reads_input(kernels_, p_.k);
    plan_.kernel = kernels_.dot;
    plan_.packs_a = !readable || a_is_strided();
    plan_.packs_b = !readable || p_.b.row != kernels_.input_size;
    plan_.keeps_sums |= p_.bias.data != nullptr || p_.activation != Activation::kNone;
    // A comes from beyond L2, which long runs suit, so B may take much of L2.
    const int64_t most =
        plan_.packs_a ? tuning_.dot_packed_kc : divide_up(values_in(context_.caches.level2 / 4), split_.columns);
    plan_.kc = even_blocks(split_.depth, most * kernels_.value_depth, kKcMultiple);
    plan_.nc = split_.columns;
    // The hardware follows the few long rows of a matrix times a vector better by itself.
    const bool long_rows = plan_.kc * kernels_.input_size >= 2 * tuning_.stream_min_bytes;
    plan_.prefetches = !plan_.packs_a && !(split_.columns == 1 && long_rows) && exceeds_level2(1);
  }

  void block_for_outer() {
    plan_.kernel = kernels_.outer;
    plan_.packs_a = p_.complex != nullptr ? a_is_strided() : !broadcasts_in_place(p_, context_);
    plan_.keeps_sums |= p_.c.column != p_.output_size;
    plan_.prefetches_c = split_.rows * split_.columns * kernels_.value_size > context_.caches.level1 &&
                         split_.depth >= tuning_.prefetch_c_min_k;

    if (p_.triangle != Triangle::kNone || p_.complex != nullptr) return pack_b(tuning_.max_kc);
    const bool has_millikernel = kernels_.millikernel != nullptr && split_.columns >= kernels_.nr;
    const bool narrow = panel_bytes() <= kCacheLine;
    if (p_.panels != nullptr) {
      const bool some_rows = split_.rows > kernels_.streaming_mr && split_.rows <= tuning_.skinny_max_m;
      const int64_t depth = PanelLayout(p_.k, p_.n, context_).kc;
      if (!narrow && has_millikernel && some_rows && exceeds_level2(1))
        return use_millikernel(Prefetch::kNextPanel, depth);
      use_blocks(depth, l2_budget_for_b());
      // Panels are one long stream, which the hardware serves best while there are few rows.
      if (split_.rows <= tuning_.unpacked_b_max_m) plan_.prefetches &= some_rows && exceeds_level2(16);
      return;
    }
    if (kernels_.input_size != kernels_.value_size || p_.b.column != kernels_.input_size) return pack_b(tuning_.max_kc);
    const int64_t row_bytes = std::abs(p_.b.row);
    if (row_bytes * split_.depth <= context_.caches.level1 || row_bytes <= panel_bytes() || b_is_compact(row_bytes)) {
      return use_blocks(packed_kc(tuning_.max_kc), l2_budget_for_b());
    }

    // B can be read where it lies, but its rows are too far apart for a tile to reach them quickly.
    const int64_t width_bytes = split_.columns * kernels_.value_size;
    if (split_.rows == 1 && width_bytes >= tuning_.stream_min_bytes) return use_gemv_row();
    narrow ? block_for_one_line_panels(has_millikernel) : block_for_wide_panels(has_millikernel);
  }

  // Whether tiles read B from L2 as fast as they would a packed copy. Going along C's rows also keeps a thread's
  // prefetches out of the next one's part.
  bool b_is_compact(int64_t row_bytes) const {
    if (split_.rows <= tuning_.unpacked_b_max_m || split_.rows > tuning_.skinny_max_m) return false;
    return (row_bytes <= tuning_.narrow_b_max_stride && split_.rows <= tuning_.narrow_b_max_m) ||
           (row_bytes <= tuning_.small_b_max_stride && 3 * row_bytes * split_.depth <= context_.caches.level2);
  }

  // A tile takes several lines from each row of B.
  void block_for_wide_panels(bool has_millikernel) {
    if (split_.rows <= tuning_.unpacked_b_max_m) return read_b_in_place(has_millikernel);
    if (!has_millikernel || p_.b.row % tuning_.aliasing_stride == 0 || split_.rows > tuning_.skinny_max_m)
      return pack_b(tuning_.max_kc);
    pack_b_in_millikernel();
  }

  // A tile takes just one line from each row of B, which is slow if B is not in L2.
  void block_for_one_line_panels(bool has_millikernel) {
    const bool beyond_l2 = exceeds_level2(2);
    const bool own_pages = std::abs(p_.b.row) > kPageBytes;
    if (beyond_l2 && own_pages && split_.rows <= tuning_.streamed_b_max_m)
      return stream_b(tuning_.one_line_prefetch_streams);
    // Too few tiles to wait for a line from each row must read memory along the rows.
    if (beyond_l2 && has_millikernel && split_.rows <= (own_pages ? tuning_.unpacked_b_max_m_beyond_l2 : kernels_.mr)) {
      const int64_t depth =
          std::clamp(l2_budget_for_b() / split_.columns, 2 * tuning_.one_line_prefetch_streams, tuning_.unpacked_kc);
      return use_millikernel(Prefetch::kNextBlock, even_blocks(split_.depth, depth, 8));
    }
    const bool aliases = split_.depth < tuning_.prefetch_min_k ? p_.b.row % tuning_.aliasing_stride == 0
                                                               : p_.b.row % tuning_.severe_aliasing_stride == 0;
    // The millikernel leaves A to the hardware, which does not follow a large one across its rows.
    const bool large_a = a_is_strided() && split_.rows >= split_.columns;
    if (beyond_l2 && (!has_millikernel || aliases || large_a)) return pack_b(round_up(4 * split_.rows, kKcMultiple));
    if (split_.rows > tuning_.skinny_max_m / 2) return pack_b(tuning_.max_kc);
    // With a short K the work is in writing C, which the millikernel would do down its columns.
    if (split_.rows > kernels_.streaming_mr && !aliases &&
        split_.depth <= (beyond_l2 ? tuning_.one_line_prefetch_streams : tuning_.prefetch_streams)) {
      return use_blocks(split_.depth, l2_budget_for_b());
    }
    if (split_.rows <= (beyond_l2 ? tuning_.unpacked_b_max_m_beyond_l2 : tuning_.unpacked_b_max_m))
      return read_b_in_place(has_millikernel);
    has_millikernel && !aliases ? pack_b_in_millikernel() : pack_b(tuning_.max_kc);
  }

  void read_b_in_place(bool has_millikernel) {
    if (!has_millikernel || split_.rows <= kernels_.streaming_mr) return stream_b(tuning_.prefetch_streams);
    use_millikernel(Prefetch::kNextPanel, even_blocks(split_.depth, tuning_.unpacked_kc, 8));
  }

  void pack_b_in_millikernel() {
    plan_.packs_b = true;
    plan_.packs_a |= a_is_strided() && split_.depth > tuning_.unpacked_kc &&
                     split_.columns >= tuning_.pack_a_min_panels * kernels_.nr;
    use_millikernel(Prefetch::kNextPanel,
                    even_blocks(split_.depth, std::min(l2_budget_per_row(), tuning_.millikernel_max_kc), kKcMultiple));
  }

  int64_t panel_bytes() const { return int64_t{kernels_.nr} * kernels_.value_size; }

  // In values. A block of B takes half L2, or less if the next one must arrive meanwhile.
  int64_t l2_budget_for_b() const {
    const Caches& caches = context_.caches;
    const int64_t level2 = split_.threads > 1 ? divide_up(caches.level2, caches.threads_per_core) : caches.level2;
    return values_in(split_.rows <= tuning_.skinny_max_m ? level2 / 4 : level2 / 2);
  }

  // In values, for a row of a block of A, which comes by once for each panel, or of C, which an epilogue may read
  // again.
  int64_t l2_budget_per_row() const { return divide_up(values_in(context_.caches.level2 / 4), split_.rows); }

  int64_t packed_kc(int64_t most) const {
    const int64_t values = std::min(best_kc(l2_budget_for_b(), split_.columns, tuning_), most);
    return even_blocks(split_.depth, values * kernels_.value_depth, kKcMultiple);
  }

  void use_gemv_row() {
    plan_.kernel = kernels_.gemv_row;
    plan_.kc = split_.depth;
    plan_.nc = even_blocks(split_.columns, values_in(context_.caches.level1 / 2), kernels_.nr);
  }

  // In place, a few rows at a time: each is a stream for the hardware to follow.
  void stream_b(int64_t streams) {
    const int64_t level1 = context_.caches.level1;
    const int64_t depth = even_blocks(split_.depth, std::max(streams, divide_up(level1 / 2, std::abs(p_.b.row))), 8);
    use_blocks(depth, split_.rows <= kernels_.streaming_mr ? l2_budget_for_b() : values_in(level1));
  }

  void pack_b(int64_t most_depth) {
    plan_.packs_b = true;
    // With few columns and rows, the blocks of A are as large as those of B, and need room too.
    if (split_.rows <= tuning_.skinny_max_m && split_.columns <= tuning_.skinny_max_n) {
      most_depth = std::min(most_depth,
                            std::max(l2_budget_for_b() / (split_.columns + split_.rows), tuning_.millikernel_max_kc));
    }
    use_blocks(packed_kc(most_depth), l2_budget_for_b());
  }

  void use_blocks(int64_t depth, int64_t values) {
    plan_.kc = depth;
    // With a short K it is the sums, not B, that must fit.
    const int64_t rows_of_c = plan_.keeps_sums ? std::min(split_.rows, 4 * kMcMultiple) : 1;
    const int64_t weight = std::max(divide_up(depth, kernels_.value_depth), rows_of_c);
    plan_.nc = split_.columns * weight <= values ? split_.columns
                                                 : even_blocks(split_.columns, divide_up(values, weight), kernels_.nr);
    // Many rows reuse what they fetch so often that a near miss does not show.
    plan_.prefetches = split_.depth >= tuning_.prefetch_min_k && (plan_.packs_b || p_.panels != nullptr) &&
                       exceeds_level2(split_.rows <= 2 * kMcMultiple ? 2 : 4);
    // Only tiles whose A is contiguous along K prefetch.
    plan_.packs_a |= plan_.prefetches && a_is_strided() && split_.columns > 2 * kernels_.nr;
    // Each block of columns reads A again. A packed copy is on huge pages, and in one piece.
    plan_.packs_a |=
        split_.columns > 2 * plan_.nc && split_.rows * depth * kernels_.input_size > context_.caches.level2;
  }

  void use_millikernel(Prefetch prefetch, int64_t depth) {
    plan_.millikernel = true;
    plan_.prefetch = prefetch == Prefetch::kNextPanel && exceeds_level2(1) ? Prefetch::kNextPanelSlowly : prefetch;
    plan_.kc = depth;
    plan_.nc = even_blocks(split_.columns, l2_budget_per_row(), kernels_.nr);
  }

  void choose_mc() {
    if (plan_.millikernel || (!plan_.dot && split_.rows <= 4 * kMcMultiple)) {
      plan_.mc = split_.rows;
      return;
    }
    // Transposes move whole cache lines.
    plan_.mc = plan_.packs_a || plan_.keeps_sums ? 2 * kMcMultiple : kMcMultiple;
    const int64_t per_row = plan_.nc * (plan_.kc + 4);
    while (plan_.mc < std::min(split_.rows, 16 * kMcMultiple) &&
           plan_.mc * per_row < tuning_.min_fmas_per_call * kernels_.lanes) {
      plan_.mc *= 2;
    }
  }

  // Cuts long tasks where the pieces would share no packed data anyway.
  void balance_load() {
    const float share = static_cast<float>(split_.rows) / static_cast<float>(p_.m) *
                        static_cast<float>(split_.columns) / static_cast<float>(p_.n * split_.depth_parts);
    const auto pieces = static_cast<int64_t>(std::min(method_.cycles * share / tuning_.cycles.max_per_task, 16.0F));
    if (pieces < 2) return;
    if (!plan_.packs_a && split_.columns > plan_.nc) {
      const int64_t blocks = divide_up(split_.columns, plan_.nc);
      split_.columns = std::min(plan_.nc * divide_up(blocks, pieces), split_.columns);
    } else {
      const int64_t least = plan_.packs_b ? tuning_.min_m_per_packed_b : 8 * plan_.mc;
      split_.rows = even_blocks(split_.rows, std::max(divide_up(split_.rows, pieces), least), kMcMultiple);
    }
  }

  void lay_out_scratch() {
    const int64_t size = kernels_.value_size;
    const int64_t depth_bytes = divide_up(std::min(plan_.kc + kKcMultiple, p_.k), kernels_.value_depth) * size;
    plan_.a_stride = padded(depth_bytes);
    plan_.b_stride = plan_.dot ? plan_.a_stride : panel_stride(p_.panels != nullptr ? p_.n : plan_.nc, kernels_);

    // Sums are kept while there is more of K to come, and packed rows of A while there are more blocks of columns.
    const bool keeps_all_sums = plan_.keeps_sums && split_.depth > plan_.kc;
    if (keeps_all_sums && split_.rows * padded(split_.columns * size) > kMaxAccumulatorBytes) {
      const int64_t rows = std::min(split_.rows, square_root(values_in(kMaxAccumulatorBytes)));
      split_.columns =
          even_blocks(split_.columns, values_in(kMaxAccumulatorBytes) / rows, round_up(plan_.nc, kernels_.nr));
      split_.rows = even_blocks(split_.rows, kMaxAccumulatorBytes / padded(split_.columns * size), kMcMultiple);
    }
    const bool keeps_all_a = plan_.packs_a && split_.columns > plan_.nc;
    if (keeps_all_a) split_.rows = even_blocks(split_.rows, kMaxPackedABytes / plan_.a_stride, kMcMultiple);

    const int64_t step_rows = std::min(split_.rows, plan_.mc + kMcMultiple / 2);
    const int64_t b_bytes =
        plan_.dot ? plan_.nc * plan_.b_stride : round_up(plan_.millikernel ? 1 : plan_.nc, kernels_.nr) * depth_bytes;
    const int64_t a_bytes = (keeps_all_a ? split_.rows : step_rows) * plan_.a_stride;
    plan_.sums_stride = padded((keeps_all_sums ? split_.columns : plan_.nc) * size);
    const int64_t sums_bytes = (keeps_all_sums ? split_.rows : step_rows) * plan_.sums_stride + kCacheLine;
    plan_.a_offset = plan_.packs_b ? round_up(b_bytes, kCacheLine) : 0;
    plan_.sums_offset = plan_.a_offset + (plan_.packs_a ? a_bytes : 0);
    plan_.scratch_bytes = plan_.sums_offset + (plan_.keeps_sums ? sums_bytes : 0);
  }

  const Product& p_;
  const Method& method_;
  const Context& context_;
  const Kernels& kernels_;
  const Tuning& tuning_;
  Split& split_;
  Blocking plan_ = {};
};

}  // namespace

Blocking choose_blocking(const Product& product, const Method& method, const Context& context, Split& split) {
  return Blocker(product, method, context, split).choose();
}

PanelLayout::PanelLayout(int64_t k, int64_t n, const Context& context) {
  const Kernels& kernels = context.kernels;
  const int64_t values = best_kc(context.caches.level2 / 2 / kernels.value_size, n, kernels.tuning);
  kc = even_blocks(k, values * kernels.value_depth, kKcMultiple);
  row_stride = panel_stride(n, kernels);
  const int64_t all_panels = divide_up(n, kernels.nr) * row_stride;
  block_stride = divide_up(kc, kernels.value_depth) * all_panels;
  bytes = divide_up(k, kernels.value_depth) * all_panels;
}

}  // namespace devmat::cpu
