// The drivers for half-type weights.
#include "backend/cpu/gemm/gemm.hpp"
#include "backend/cpu/gemm/scratch.hpp"
#include "backend/cpu/quantized/output.hpp"
#include "backend/cpu/quantized/product.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu::quantized {
namespace {

constexpr int64_t kMostFewRows = 24;
constexpr int64_t kMostTaskSums = 2048;
constexpr int64_t kLine = kCacheLine / sizeof(float);
constexpr int64_t kWidenedBytes = 2 << 20;  // for each thread: it should stay in L3 until it is packed
constexpr int64_t kLeastWidenedRows = 96;

const HalfKernels& kernels_of(DType half, const KernelSet& kernels) {
  return half == DType::kFloat16 ? kernels.float16 : kernels.bfloat16;
}

// Each weight is read once, and widened in a register.
void multiply_few(const HalfProduct& whole, const HalfKernels& kernels, const Output& output, int32_t most_threads) {
  const int32_t threads = threads_for(whole.m, whole.n, whole.k, most_threads);
  const int64_t tasks = streaming_tasks(2 * whole.n * whole.k, threads);
  const int64_t widest = kMostTaskSums / whole.m / kLine * kLine;
  const int64_t width =
      round_up(divide_up(whole.n, round_up(std::max(tasks, divide_up(whole.n, widest)), threads)), kLine);
  parallel_for(divide_up(whole.n, width), threads, [&](int64_t task, int32_t) {
    alignas(kCacheLine) float sums[kMostTaskSums + kLine];
    HalfProduct part = whole;
    part.b += task * width * whole.b_stride;
    part.n = std::min(width, whole.n - task * width);
    part.sums = sums;
    part.sums_stride = width;
    kernels.multiply(part);
    output.write(sums, width, 0, task * width, part.m, part.n);
  });
}

// Many rows are worth widening the weights in memory, a part at a time, for the float32 product.
void multiply_many(const PackedGemm& p, const HalfKernels& kernels, const Context& context) {
  const int64_t n = p.b.rows;
  const int64_t k = p.b.columns;
  const int64_t most = context.threads * std::max(kLeastWidenedRows, kWidenedBytes / 4 / k);
  const int64_t step = std::min(n, round_up(divide_up(n, divide_up(n, most)), 48));
  // If the float32 product lacks memory, it is for the first part, since later ones reuse what it had.
  const Scratch scratch(step * k * sizeof(float));
  auto* const widened = reinterpret_cast<float*>(scratch.data());
  for (int64_t j = 0; j < n; j += step) {
    const int64_t count = std::min(step, n - j);
    parallel_for(count, threads_for(1, count, k, context.threads), [&](int64_t row, int32_t) {
      kernels.widen(static_cast<const uint16_t*>(p.b.data) + (j + row) * k, k, widened + row * k);
    });
    Matrices c = p.c;
    c.data = static_cast<float*>(c.data) + j * c.column_stride;
    gemm({DType::kFloat32,
          DType::kFloat32,
          1,
          p.m,
          count,
          k,
          p.alpha,
          p.beta,
          p.a,
          {widened, 1, k, 0},
          c,
          p.bias != nullptr ? static_cast<const float*>(p.bias) + j : nullptr,
          p.activation},
         context);
  }
}

}  // namespace

void multiply_halves(const PackedGemm& p, const KernelSet& kernels, const Context& context) {
  const HalfKernels& own = kernels_of(dtype_of(p.b.format), kernels);
  if (p.m > kMostFewRows) return multiply_many(p, own, context);
  multiply_few({static_cast<const float*>(p.a.data), static_cast<const uint16_t*>(p.b.data), nullptr, p.a.row_stride,
                p.b.columns, 0, p.m, p.b.rows, p.b.columns},
               own, Output(p, sizeof(float), context.kernels), context.threads);
}

bool has_few_half_rows(const Gemm& g) {
  constexpr int64_t kLeastSide = 64;
  return g.batch == 1 && g.m <= kMostFewRows && g.n >= kLeastSide && g.k >= kLeastSide && g.a.column_stride == 1 &&
         g.b.row_stride == 1;
}

void multiply_few_half_rows(const Gemm& g, const KernelSet& kernels, const Context& context) {
  const HalfKernels& own = kernels_of(g.input, kernels);
  const Scratch scratch(g.m * g.k * sizeof(float));
  auto* const rows = reinterpret_cast<float*>(scratch.data());
  for (int64_t i = 0; i < g.m; ++i)
    own.widen(static_cast<const uint16_t*>(g.a.data) + i * g.a.row_stride, g.k, rows + i * g.k);
  multiply_few({rows, static_cast<const uint16_t*>(g.b.data), nullptr, g.k, g.b.column_stride, 0, g.m, g.n, g.k}, own,
               Output(g, item_size(g.output), context.kernels), context.threads);
}

}  // namespace devmat::cpu::quantized
