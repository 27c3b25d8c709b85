// One triangle of a product: BLAS's GEMMT, of which SYRK is a case.
#include "backend/cpu/gemm/triangle.hpp"

#include <algorithm>
#include <cmath>

#include "backend/cpu/gemm/gemm.hpp"
#include "backend/cpu/gemm/parts.hpp"
#include "backend/cpu/gemm/scratch.hpp"
#include "backend/cpu/gemm/task.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu {
namespace {

// C = sums + beta * C within the triangle.
template <class T>
void add_within(const Strided& sums, const Block& block, Triangle triangle, int64_t diagonal) {
  const auto beta = static_cast<T>(block.beta);
  for (int64_t i = 0; i < block.rows; ++i) {
    const auto* const from = reinterpret_cast<const T*>(sums.at(i, 0));
    auto* const to = reinterpret_cast<T*>(block.c.at(i, 0));
    const int64_t first = triangle == Triangle::kUpper ? std::max<int64_t>(diagonal + i, 0) : 0;
    const int64_t end = triangle == Triangle::kLower ? std::min(diagonal + i + 1, block.columns) : block.columns;
    if (block.beta == 0) {
      for (int64_t j = first; j < end; ++j) to[j] = from[j];
    } else {
      for (int64_t j = first; j < end; ++j) to[j] = from[j] + beta * to[j];
    }
  }
}

void add_triangle(const Strided& sums, const Block& block, Triangle triangle, int64_t diagonal) {
  (sums.column == sizeof(float) ? add_within<float> : add_within<double>)(sums, block, triangle, diagonal);
}

Block piece_of(Block block, int64_t row, int64_t rows, int64_t first, int64_t end) {
  block.a = block.a.from(row, 0);
  block.b = block.b.from(0, first);
  block.c = block.c.from(row, first);
  block.rows = rows;
  block.columns = end - first;
  return block;
}

// A small C is computed whole, so that it gets every method and every way of sharing K among threads.
void multiply_whole_square(Gemm g, Triangle triangle, const Context& context) {
  const int64_t size = context.kernels.value_size;
  const Block result = {{}, {}, strided(g.c, g.n, g.n, size), g.n, g.n, 0, 1, g.beta};
  const int64_t stride = round_up(g.n, context.kernels.lanes);
  const Scratch sums(g.n * stride * size);
  g.c = {sums.data(), stride, 1, 0};
  g.beta = 0;
  gemm(g, context);
  add_triangle({sums.data(), stride * size, size}, result, triangle, 0);
}

void scale_triangle(const Product& p, const Kernels& kernels) {
  for (int64_t i = 0; i < p.n && p.beta != 1; ++i) {
    const bool lower = p.triangle == Triangle::kLower;
    kernels.epilogue({{}, p.c.from(i, lower ? 0 : i), {}, 1, lower ? i + 1 : p.n - i, 0, p.beta, Activation::kNone});
  }
}

// Each thread takes a band of rows with an equal share of the triangle.
void multiply_in_bands(const Product& p, const Context& context) {
  const Kernels& kernels = context.kernels;
  const bool lower = p.triangle == Triangle::kLower;
  const auto side = static_cast<float>(p.n);
  const float fmas = side * side / 2 * static_cast<float>(p.k) / static_cast<float>(kernels.lanes);
  const Method method = {false, false, fmas * kernels.tuning.cycles.fma};
  const int32_t threads = useful_threads(method.cycles, context.threads, kernels.tuning);
  Split split = {1, p.n, p.n, p.k, 1};
  const Blocking blocking = choose_blocking(p, method, context, split);
  const int64_t lane_bytes = round_up(blocking.scratch_bytes, 2 * kCacheLine) + kThreadGap;
  const Scratch scratch(threads * lane_bytes);

  const auto first_row = [&](int64_t band) {
    const double share = std::sqrt(static_cast<double>(lower ? band : threads - band) / threads);
    const auto rows = static_cast<int64_t>(std::lround(share * static_cast<double>(p.n)));
    return lower ? rows : p.n - rows;
  };
  parallel_for(threads, threads, [&](int64_t band, int32_t lane) {
    for (int64_t i = first_row(band), end = first_row(band + 1); i < end; i += split.rows) {
      const int64_t j = lower ? 0 : i;
      Product part = p;
      part.m = std::min(split.rows, end - i);
      part.n = lower ? i + part.m : p.n - i;
      part.a = p.a.from(i, 0);
      part.b = p.b.from(0, j);
      part.c = p.c.from(i, j);
      part.diagonal = i - j;
      run_task(part, j, p.n, blocking, kernels, scratch.data() + lane * lane_bytes);
    }
  });
}

}  // namespace

void multiply_triangle(const Block& block, Triangle triangle, int64_t diagonal, const Kernels& kernels) {
  const bool lower = triangle == Triangle::kLower;
  const auto within = [&](int64_t column) { return std::clamp<int64_t>(column, 0, block.columns); };
  const auto panel_of = [&](int64_t column) { return within(column & -int64_t{kernels.nr}); };
  // Where the whole panels end that are inside the triangle for all these rows, or for an upper one where they start.
  const auto boundary = [&](int64_t row, int64_t rows) {
    return panel_of(lower ? diagonal + row + 1 : diagonal + row + rows + kernels.nr - 2);
  };
  const auto multiply_between = [&](int64_t row, int64_t rows, int64_t one, int64_t other) {
    if (one != other) kernels.outer(piece_of(block, row, rows, std::min(one, other), std::max(one, other)));
  };
  const int64_t common = boundary(0, block.rows);
  multiply_between(0, block.rows, common, lower ? 0 : block.columns);

  // The tiles that the diagonal crosses go through a buffer: at most two panels and a vector.
  constexpr int64_t kRowBytes = 10 * kCacheLine;
  constexpr int64_t kMostRows = 8;
  alignas(kCacheLine) char buffer[kMostRows * kRowBytes];
  const int64_t height = std::min<int64_t>(kernels.mr, kMostRows);
  for (int64_t i = 0; i < block.rows; i += height) {
    const int64_t rows = std::min(height, block.rows - i);
    const int64_t own = boundary(i, rows);
    multiply_between(i, rows, common, own);
    const int64_t first = lower ? own : panel_of(diagonal + i);
    const int64_t end = lower ? within((diagonal + i + rows + kernels.lanes - 1) & -int64_t{kernels.lanes}) : own;
    if (first >= end) continue;
    const Block crossed = piece_of(block, i, rows, first, end);
    Block sums = crossed;
    sums.c = {buffer, kRowBytes, kernels.value_size};
    sums.beta = 0;
    sums.prefetches_c = false;
    kernels.outer(sums);
    add_triangle(sums.c, crossed, triangle, diagonal + i - first);
  }
}

void gemm_triangle(const Gemm& problem, Triangle triangle, const Context& context) {
  if (problem.n > 1 && problem.c.column_stride != 1) {
    return gemm_triangle(transposed(problem), triangle == Triangle::kLower ? Triangle::kUpper : Triangle::kLower,
                         context);
  }
  const Gemm& g = problem;
  const Kernels& kernels = context.kernels;
  if (g.k > 0 && g.n <= kernels.tuning.whole_square_max_panels * kernels.nr) {
    return multiply_whole_square(g, triangle, context);
  }
  const int32_t size = kernels.value_size;
  const Product p = {strided(g.a, g.n, g.k, size),
                     strided(g.b, g.k, g.n, size),
                     strided(g.c, g.n, g.n, size),
                     {},
                     g.n,
                     g.n,
                     g.k,
                     g.alpha,
                     g.beta,
                     Activation::kNone,
                     size,
                     nullptr,
                     triangle};
  g.k == 0 ? scale_triangle(p, kernels) : multiply_in_bands(p, context);
}

void gemm_triangle(const Gemm& problem, Triangle triangle) {
  gemm_triangle(problem, triangle, default_context(problem.input));
}

}  // namespace devmat::cpu
