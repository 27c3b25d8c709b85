#include "backend/cpu/gemm/parts.hpp"

#include "backend/cpu/gemm/scratch.hpp"
#include "backend/cpu/gemm/task.hpp"

namespace devmat::cpu {
namespace {

// Another core's cache is likely to hold a part's first lines: the caller has read the last result, or the thread
// before has prefetched past its own rows. A tile's stores would wait for them a few at a time; these wait together.
// Prefetching for a write does not have that effect on Zen 2.
void claim_first_lines(const Product& part) {
  constexpr int64_t kMostBytes = 32 << 10;
  const bool overwrites = part.beta == 0 && (part.complex == nullptr || part.complex->beta_imaginary == 0);
  if (!overwrites || part.c.column != part.output_size || part.c.row != part.n * part.output_size) return;
  const int64_t bytes = std::min(kMostBytes, part.m * part.c.row);
  for (int64_t offset = 0; offset < bytes; offset += kCacheLine) part.c.data[offset] = 0;
}

// All that the tasks of a product share, in one piece: another thread then waits for the caller's cache only once.
struct alignas(2 * kCacheLine) Parts {
  void operator()(int64_t task, int32_t lane) const {
    const Parts own = *this;
    for (int64_t index = task * own.per_task; index < std::min(own.count, (task + 1) * own.per_task); ++index) {
      own.run(index, lane);
    }
  }

  void run(int64_t index, int32_t lane) const {
    const auto next_digit = [&](int64_t base) {
      const int64_t before = index;
      index = divide_up(index + 1, base) - 1;
      return before - index * base;
    };
    const int64_t j = next_digit(column_parts) * split.columns;
    const int64_t i = next_digit(row_parts) * split.rows;
    const int64_t depth_part = next_digit(split.depth_parts);
    const int64_t l = depth_part * split.depth;

    Product part = p;
    part.m = std::min(split.rows, p.m - i);
    part.n = std::min(split.columns, p.n - j);
    part.k = depth_part + 1 < split.depth_parts ? split.depth : p.k - l;
    part.a.data = p.a.at(i, l) + index * items.a;
    part.b.data = p.b.at(l, j) + index * items.b;
    part.c.data = p.c.at(i, j) + index * items.c;
    if (p.bias.data != nullptr) part.bias.data = p.bias.at(i, j);
    if (split.depth_parts > 1) {
      part.c = {sums.at(i, j) + depth_part * sums_bytes, sums.row, sums.column};
      part.bias = {};
      part.alpha = 1;
      part.beta = 0;
      part.activation = Activation::kNone;
      part.output_size = kernels->value_size;
    } else if (i > 0 && split.threads > 1) {
      claim_first_lines(part);
    }
    run_task(part, j, p.n, blocking, *kernels, memory + lane * lane_bytes);
  }

  Product p;
  BatchSteps items;
  Split split;
  Blocking blocking;
  const Kernels* kernels;
  char* memory;
  int64_t lane_bytes;
  Strided sums;  // of the first part along K
  int64_t sums_bytes;
  int64_t row_parts;
  int64_t column_parts;
  int64_t count;
  int64_t per_task;
};

// Adds the parts along K up, always in the same order, and runs the epilogue.
void reduce_parts(const Parts& parts) {
  const Product& p = parts.p;
  const Kernels& kernels = *parts.kernels;
  const CycleCosts& costs = kernels.tuning.cycles;
  const float cycles = static_cast<float>(p.m * p.n * parts.split.depth_parts) * costs.reduce_element;
  const int32_t threads = cycles > 4 * costs.min_per_thread ? parts.split.threads : 1;
  parallel_ranges(p.m, threads, [&](int64_t first, int64_t end, int32_t) {
    const Strided total = parts.sums.from(first, 0);
    for (int64_t part = 1; part < parts.split.depth_parts; ++part) {
      const Strided addend = {total.data + part * parts.sums_bytes, total.row, total.column};
      kernels.epilogue({addend, total, {}, end - first, p.n, 1, 1, Activation::kNone});
    }
    const Strided bias = p.bias.data != nullptr ? p.bias.from(first, 0) : Strided{};
    epilogue_of(p, kernels)({total, p.c.from(first, 0), bias, end - first, p.n, p.alpha, p.beta, p.activation});
  });
}

}  // namespace

void run_in_parts(const Product& p, int64_t batch, const BatchSteps& steps, const Split& split,
                  const Blocking& blocking, const Kernels& kernels) {
  // All the memory is taken first. When K is split, each part sums into a C of its own.
  const auto spaced = [&](int64_t bytes) {
    return round_up(bytes, 2 * kCacheLine) + (bytes > 0 && split.threads > 1 ? kThreadGap : 0);
  };
  const int64_t lane_bytes = spaced(blocking.scratch_bytes);
  const int64_t sums_row = round_up(p.n, kernels.lanes) * kernels.value_size;
  const int64_t sums_bytes = split.depth_parts > 1 ? spaced(p.m * sums_row) : 0;
  const Scratch scratch(split.threads * lane_bytes + split.depth_parts * sums_bytes);
  const Strided sums = {scratch.data() + split.threads * lane_bytes, sums_row, kernels.value_size};

  const int64_t row_parts = divide_up(p.m, split.rows);
  const int64_t column_parts = divide_up(p.n, split.columns);
  const int64_t count = batch * split.depth_parts * row_parts * column_parts;
  const int64_t per_task = divide_up(count, kTasksPerThread * split.threads);
  const Parts parts = {p,    steps,      split,     blocking,     &kernels, scratch.data(), lane_bytes,
                       sums, sums_bytes, row_parts, column_parts, count,    per_task};
  parallel_for(divide_up(count, per_task), split.threads, parts);
  if (split.depth_parts > 1) reduce_parts(parts);
}

}  // namespace devmat::cpu
