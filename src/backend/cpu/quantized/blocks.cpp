// The driver for quantised weights. It rounds a slab of A's rows once, and then each task multiplies some of them by a
// few panels.
#include <cmath>

#include "backend/cpu/gemm/scratch.hpp"
#include "backend/cpu/quantized/output.hpp"
#include "backend/cpu/quantized/product.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/math/blocks.hpp"

namespace devmat::cpu::quantized {
namespace {

constexpr int64_t kMostDirectRows = 10;  // more share the cost of decoding the weights into L1
constexpr int64_t kMostSlabRows = 256;
constexpr int64_t kTiledPanels = 4;    // in a task: they share a chunk of rounded rows while it is in L2
constexpr int64_t kDirectPanels = 64;  // in a task, at most: their sums stay in L1
constexpr int64_t kLeastRoundedPerThread = 8 << 10;
constexpr int64_t kSpareFloats = 32;

// The size of the fewest equal parts that are at most `most`.
int64_t even_part(int64_t size, int64_t most) { return divide_up(size, divide_up(size, most)); }

// A row that holds NaN or infinity gives what float arithmetic does, to which its finite values add nothing.
float non_finite_sum(const float* row, const PackedMatrix& b, int64_t output) {
  const int64_t size = block_weights(b.format);
  float sum = 0;
  for (int64_t l = 0; l < b.columns && !std::isnan(sum); ++l) {
    if (std::isfinite(row[l])) continue;
    uint8_t block[256];
    float run[kRunWeights];
    read_blocks(b, output, l / size, 1, block);
    visit_block_format(
        b.format, [&](auto format) { dequantize_run<decltype(format)::value>(block, l % size / kRunWeights, run); });
    sum += row[l] * run[l % kRunWeights];
  }
  return sum;
}

class Driver {
 public:
  Driver(const PackedGemm& p, const Methods& methods, const Context& context)
      : p_(p),
        direct_(p.m <= kMostDirectRows),
        method_(direct_ ? methods.direct : methods.tiled),
        tile_rows_(direct_ ? p.m : methods.tile_rows),
        output_(p, sizeof(float), context.kernels),
        threads_(threads_for(p.m, p.b.rows, p.b.columns, context.threads)),
        groups_(p.b.columns / kGroup),
        chunk_(direct_ ? groups_
                       : round_up(even_part(groups_, methods.most_chunk_groups), block_weights(p.b.format) / kGroup)),
        slab_rows_(round_up(even_part(p.m, kMostSlabRows), tile_rows_)),
        panels_(panel_count(p.b)),
        panel_bytes_(panel_bytes(p.b)) {
    const int64_t tasks = direct_        ? streaming_tasks(panels_ * panel_bytes_, threads_)
                          : threads_ > 1 ? threads_ * kTasksPerThread
                                         : 1;
    const int64_t widest =
        std::min(divide_up(panels_, tasks), direct_ ? kDirectPanels / divide_up(p.m, 4) : kTiledPanels);
    column_parts_ = std::min(panels_, round_up(divide_up(panels_, widest), threads_));
    sums_stride_ = (widest | 1) * kPanelRows;  // odd, so that rows do not alias in the cache
    // Each part of the rows decodes the weights again, so they are split only to give every thread work.
    task_rows_ = round_up(divide_up(slab_rows_, divide_up(threads_, column_parts_)), tile_rows_);
  }

  void run() {
    const int64_t lane_floats = round_up(task_rows_ * sums_stride_, kSpareFloats) + kSpareFloats;
    const int64_t sums_bytes = threads_ * lane_floats * int64_t{sizeof(float)};
    const Scratch scratch(sums_bytes + slab_rows_ * groups_ * method_.group_bytes);
    auto* const sums = reinterpret_cast<float*>(scratch.data());
    rounded_ = scratch.data() + sums_bytes;
    for (first_row_ = 0; first_row_ < p_.m; first_row_ += slab_rows_) {
      const int64_t rows = std::min(slab_rows_, p_.m - first_row_);
      const auto rounders = std::clamp<int64_t>(rows * p_.b.columns / kLeastRoundedPerThread, 1, threads_);
      parallel_for(divide_up(rows, tile_rows_), static_cast<int32_t>(rounders), [&](int64_t tile, int32_t) {
        for (int64_t i = tile * tile_rows_; i < std::min(rows, (tile + 1) * tile_rows_); ++i) round(i);
      });
      const int64_t row_parts = divide_up(rows, task_rows_);
      parallel_for(row_parts * column_parts_, threads_, [&](int64_t task, int32_t lane) {
        const int64_t i = task % row_parts * task_rows_;
        const int64_t part = task / row_parts;
        multiply(i, std::min(task_rows_, rows - i), panels_ * part / column_parts_,
                 panels_ * (part + 1) / column_parts_, sums + lane * lane_floats);
      });
    }
  }

 private:
  const float* row_of_a(int64_t i) const {
    return static_cast<const float*>(p_.a.data) + (first_row_ + i) * p_.a.row_stride;
  }

  // The rounded rows lie chunk by chunk along K. This is where a tile's first row is, in the chunk from group `first`.
  char* tile_at(int64_t i, int64_t first) const {
    return rounded_ + (first * slab_rows_ + i * std::min(chunk_, groups_ - first)) * method_.group_bytes;
  }

  void round(int64_t i) {
    const int64_t within = i % tile_rows_;
    bool finite = true;
    for (int64_t first = 0; first < groups_; first += chunk_) {
      finite &=
          method_.round(row_of_a(i) + first * kGroup, std::min(chunk_, groups_ - first),
                        tile_at(i - within, first) + within * method_.group_bytes, tile_rows_ * method_.group_bytes);
    }
    finite_[i] = finite;
  }

  void multiply(int64_t i, int64_t rows, int64_t first_panel, int64_t end_panel, float* sums) const {
    const auto weights_at = [&](int64_t panel, int64_t group) {
      return static_cast<const char*>(p_.b.data) + panel * panel_bytes_ +
             (group == 0 ? 0 : stored_bytes(p_.b.format, group * kGroup) * kPanelRows);
    };
    std::fill_n(sums, rows * sums_stride_, 0.0F);
    for (int64_t first = 0; first < groups_; first += chunk_) {
      const char* const after =
          first + chunk_ < groups_ ? weights_at(first_panel, first + chunk_) : weights_at(end_panel, 0);
      method_.multiply({weights_at(first_panel, first), tile_at(i, first), rows, std::min(chunk_, groups_ - first),
                        end_panel - first_panel, panel_bytes_, sums, sums_stride_, after});
    }
    const int64_t j = first_panel * kPanelRows;
    const int64_t columns = std::min(p_.b.rows, end_panel * kPanelRows) - j;
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = 0; !finite_[i + row] && column < columns; ++column) {
        sums[row * sums_stride_ + column] = non_finite_sum(row_of_a(i + row), p_.b, j + column);
      }
    }
    output_.write(sums, sums_stride_, first_row_ + i, j, rows, columns);
  }

  const PackedGemm& p_;
  bool direct_;
  const Method& method_;
  int64_t tile_rows_;
  Output output_;
  int32_t threads_;
  int64_t groups_;  // along K
  int64_t chunk_;   // the groups that a kernel takes at once
  int64_t slab_rows_;
  int64_t panels_;
  int64_t panel_bytes_;
  int64_t column_parts_;
  int64_t sums_stride_;
  int64_t task_rows_;

  // The slab at hand.
  int64_t first_row_ = 0;
  char* rounded_ = nullptr;
  bool finite_[kMostSlabRows] = {};
};

}  // namespace

void multiply_blocks(const PackedGemm& product, const KernelSet& kernels, const Context& context) {
  Driver(product, kernels.methods(product.b.format), context).run();
}

}  // namespace devmat::cpu::quantized
