#include "backend/cuda/ops/builtin_gemm.hpp"

#include <cstdlib>

#include "backend/cuda/kernels/gemm.hpp"
#include "backend/cuda/ops/teams.hpp"

namespace devmat::cuda {
namespace {

// Which kernel a product goes to, and into how many parts K is split so that a small C still fills the card.
struct GemmPlan {
  enum Kernel { kGemv, kSmallTiles, kLargeTiles };

  GemmPlan(Card& card, const Gemm& gemm) : swapped(gemm.n < gemm.m) {
    if (std::min(gemm.m, gemm.n) <= kMostGemvRows) {
      const Gemm wide = swapped ? transposed(gemm) : gemm;
      const bool across = wide.n > 1 && std::abs(wide.b.column_stride) < std::abs(wide.b.row_stride);
      teams = plan_teams(card, wide.batch * wide.n, wide.k, gemv_batch(item_size(gemm.input)), across);
      parts = teams.parts;
      return;
    }
    constexpr int64_t kLeastSpan = 256;  // of K: a shorter one spends its time on the partial sums
    const int64_t most_parts = std::max<int64_t>(1, gemm.k / kLeastSpan);
    // A large tile reads a quarter as much for each result. It pays if it is mostly full, and most of the card gets
    // one.
    const bool large = std::min(gemm.m, gemm.n) > kLargeGemmTile.size / 2 &&
                       2 * kLargeGemmTile.count(gemm) > card.multiprocessors() / most_parts;
    kernel = large ? kLargeTiles : kSmallTiles;
    const int64_t resident_blocks = (large ? 1 : 8) * card.multiprocessors();
    parts = std::clamp<int64_t>(resident_blocks / tile().count(gemm), 1, most_parts);
  }

  GemmTile tile() const { return kernel == kLargeTiles ? kLargeGemmTile : kSmallGemmTile; }
  size_t scratch_bytes(const Gemm& gemm) const { return parts > 1 ? parts * dense_sums_bytes(gemm) : 0; }

  Kernel kernel = kGemv;
  bool swapped;
  Teams teams{};
  int64_t parts = 1;
};

void launch_products(CudaStream& stream, const GemmPlan& plan, const Gemm& gemm, int64_t part_stride) {
  if (plan.kernel == GemmPlan::kGemv) {
    return launch_teams(stream, DEVMAT_FLOAT_KERNEL_FOR("gemv", gemm.input),
                        GemvLaunch{plan.swapped ? transposed(gemm) : gemm, plan.teams, part_stride, plan.swapped});
  }
  const char* kernel = plan.kernel == GemmPlan::kLargeTiles ? DEVMAT_FLOAT_KERNEL_FOR("gemm_large", gemm.input)
                                                            : DEVMAT_FLOAT_KERNEL_FOR("gemm_small", gemm.input);
  const int64_t span = divide_up(gemm.k, plan.parts * 8) * 8;  // parts start on a sector; a last one may be empty
  stream.launch(kernel, stream.blocks_for(plan.tile().count(gemm) * plan.parts, 1), plan.tile().threads(),
                GemmLaunch{gemm, plan.parts, span, part_stride});
}

}  // namespace

size_t builtin_gemm_scratch(Card& card, const Gemm& gemm) {
  return gemm.k > 0 ? GemmPlan(card, gemm).scratch_bytes(gemm) : 0;
}

void builtin_gemm(CudaStream& stream, const Gemm& gemm) {
  if (gemm.k == 0) return gemm_epilogue(stream, gemm, gemm.c, 0);
  GemmPlan plan(stream.card(), gemm);
  if (plan.scratch_bytes(gemm) > stream.scratch().size()) plan.parts = plan.teams.parts = 1;
  if (plan.parts == 1) return launch_products(stream, plan, gemm, 0);
  const Matrices sums = dense_sums(gemm, stream.scratch().data());
  const int64_t part_stride = gemm.batch * sums.batch_stride;
  launch_products(stream, plan, bare_product(gemm, sums), part_stride);
  gemm_epilogue(stream, gemm, sums, plan.parts, part_stride);
}

void gemm_epilogue(CudaStream& stream, const Gemm& gemm, const Matrices& sums, int64_t parts, int64_t part_stride) {
  // The denser direction of C goes innermost. A dimension of 1 is left out: it would cost each thread a division.
  const bool by_columns = gemm.m > 1 && std::abs(gemm.c.row_stride) < std::abs(gemm.c.column_stride);
  Loop<3> loop{0, {1}, {gemm.c.data, sums.data, const_cast<void*>(gemm.bias)}, {}};
  const auto add = [&](int64_t size, int64_t Matrices::*stride) {
    if (size == 1) return;
    loop.strides[0][loop.ndim] = gemm.c.*stride;
    loop.strides[1][loop.ndim] = sums.*stride;
    loop.strides[2][loop.ndim] = stride == &Matrices::column_stride ? 1 : 0;
    loop.shape[loop.ndim++] = size;
  };
  add(gemm.batch, &Matrices::batch_stride);
  if (by_columns) add(gemm.n, &Matrices::column_stride);
  add(gemm.m, &Matrices::row_stride);
  if (!by_columns) add(gemm.n, &Matrices::column_stride);
  loop.ndim = std::max(loop.ndim, 1);
  const int32_t lanes = parts >= 32 ? 32 : 1;
  launch_over(stream, gemm.input == DType::kFloat64 ? "epilogue_float64" : "epilogue_float32",
              group_count(loop) * lanes, EpilogueLaunch{gemm, loop, parts, part_stride, lanes});
}

}  // namespace devmat::cuda
