#include "backend/cpu/gemm/split.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "backend/cpu/gemm/tuning.hpp"

namespace devmat::cpu {
namespace {

class Splitter {
 public:
  Splitter(const Product& product, const Method& method, const Context& context)
      : p_(product),
        kernels_(context.kernels),
        tuning_(context.kernels.tuning),
        method_(method),
        streams_a_(method.dot && streams(product.a, product.m, product.k, context)),
        streams_b_(!method.dot && streams(product.b, product.k, product.n, context)) {}

  Split cut(int64_t row_parts, int64_t column_parts, int64_t depth_parts) const {
    // Dot-product tiles load vectors along K, which should stay aligned. Others need only whole pairs.
    const auto whole = [&](int64_t k) { return method_.dot ? k / kKcMultiple * kKcMultiple : k / 2 * 2; };
    const int64_t depth = depth_parts == 1 ? p_.k : whole(p_.k / depth_parts);
    // Whole tiles, unless that would leave the parts uneven.
    const auto part = [](int64_t size, int64_t parts, int64_t tile, int64_t unit) {
      const int64_t even = divide_up(size, parts);
      return std::min(size, round_up(even, even >= 32 * tile ? tile : unit));
    };
    const int64_t column_unit = method_.dot ? 4 : p_.panels != nullptr ? kernels_.nr : kernels_.lanes;
    return {0, part(p_.m, row_parts, kMcMultiple, 1), part(p_.n, column_parts, kernels_.nr, column_unit), depth,
            depth_parts};
  }

  // The time of one task: its share of the work, and the reading of operands that other tasks read too.
  float cycles(const Split& split) const {
    const auto rows = static_cast<float>(split.rows);
    const auto columns = static_cast<float>(split.columns);
    const auto depth = static_cast<float>(p_.k - (split.depth_parts - 1) * split.depth);
    const float elements = static_cast<float>(p_.m) * static_cast<float>(p_.n);
    float total = method_.cycles * (rows * columns / elements) * (depth / static_cast<float>(p_.k));
    total += depth * rows * read_cost(p_.a.column == kernels_.input_size, false);
    total += depth * columns * read_cost((method_.dot ? p_.b.row : p_.b.column) == kernels_.input_size, !method_.dot);
    if (split.columns < p_.n) total += rows * tuning_.cycles.false_sharing;
    if (streams_a_ && split.depth_parts > 1) total += rows * tuning_.cycles.split_row;
    if (streams_b_ && split.columns < p_.n) total += depth * tuning_.cycles.split_row;
    if (split.depth_parts > 1)
      total += tuning_.cycles.reduce_overhead +
               elements * static_cast<float>(split.depth_parts) * tuning_.cycles.reduce_element;
    return total;
  }

  Split best(int64_t parts, bool may_split_depth) const {
    const bool small_c = p_.m * round_up(p_.n, kernels_.lanes) * kernels_.value_size <= kMaxSplitKBytes;
    const int64_t most_depth_parts = may_split_depth && small_c ? std::max<int64_t>(p_.k / kKcMultiple, 1) : 1;
    Split best = {};
    float least = std::numeric_limits<float>::infinity();
    for_each_divisor(parts, [&](int64_t depth_parts, int64_t rest) {
      if (depth_parts > most_depth_parts) return;
      for_each_divisor(rest, [&](int64_t row_parts, int64_t column_parts) {
        const Split split = cut(row_parts, column_parts, depth_parts);
        if (const float cost = cycles(split); cost < least) {
          least = cost;
          best = split;
        }
      });
    });
    return best;
  }

 private:
  // Whether an operand is read along its rows, from beyond L2.
  static bool streams(const Strided& x, int64_t rows, int64_t columns, const Context& context) {
    const int64_t size = context.kernels.input_size;
    return x.column == size && rows > divide_up(2 * context.caches.level2, columns * size);
  }

  float read_cost(bool contiguous, bool copied) const {
    const float fetch = tuning_.cycles.l3_byte * static_cast<float>(kernels_.input_size);
    return fetch + (!contiguous ? tuning_.cycles.pack_transpose
                    : copied    ? tuning_.cycles.pack_copy
                                : 0) /
                       static_cast<float>(kernels_.lanes);
  }

  template <class F>
  static void for_each_divisor(int64_t number, const F& f) {
    for (int64_t divisor = 1; divisor * divisor <= number; ++divisor) {
      const int64_t other = divide_up(number, divisor);
      if (divisor * other != number) continue;
      f(divisor, other);
      if (other != divisor) f(other, divisor);
    }
  }

  const Product& p_;
  const Kernels& kernels_;
  const Tuning& tuning_;
  Method method_;
  bool streams_a_;
  bool streams_b_;
};

}  // namespace

Split choose_split(const Product& p, int64_t batch, const Method& method, const Context& context) {
  const int32_t threads =
      useful_threads(method.cycles * static_cast<float>(batch), context.threads, context.kernels.tuning);
  // A batch is shared out by whole products, unless there are too few to come out even.
  if (threads == 1 || batch % threads == 0 || batch >= 8 * threads) return {threads, p.m, p.n, p.k, 1};
  const int32_t parts = batch == 1 ? threads : useful_threads(method.cycles, threads, context.kernels.tuning);
  const bool real_beta = p.complex == nullptr || p.complex->beta_imaginary == 0;
  Split split = Splitter(p, method, context).best(parts, batch == 1 && p.panels == nullptr && real_beta);
  split.threads = threads;
  return split;
}

}  // namespace devmat::cpu
