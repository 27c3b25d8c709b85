// The driver. It plans a product in three steps (method.hpp, split.hpp, blocking.hpp), then hands its parts to the
// threads (task.hpp). It knows element types only by their sizes.
#include "backend/cpu/gemm/gemm.hpp"

#include <algorithm>

#include "backend/cpu/gemm/processor.hpp"
#include "backend/cpu/gemm/scratch.hpp"
#include "backend/cpu/gemm/small.hpp"
#include "backend/cpu/gemm/task.hpp"
#include "backend/cpu/gemm/tuning.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu {
namespace {

// A side of length 1 counts as contiguous, whatever its stride says.
Strided strided(const Matrices& x, int64_t rows, int64_t columns, int64_t size) {
  return {static_cast<char*>(x.data), rows > 1 ? x.row_stride * size : size,
          columns > 1 ? x.column_stride * size : size};
}

auto epilogue_of(const Product& p, const Kernels& kernels) {
  return p.output_size == kernels.value_size ? kernels.epilogue : kernels.narrowing_epilogue;
}

// Calls f(first, end, lane) on ranges that cover [0, count): a few for each thread, so that the load can even out.
template <class F>
void parallel_ranges(int64_t count, int32_t threads, const F& f) {
  if (threads == 1) return f(0, count, 0);
  const int64_t each = divide_up(count, 16 * int64_t{threads});
  parallel_for(divide_up(count, each), threads,
               [=](int64_t task, int32_t lane) { f(task * each, std::min(count, (task + 1) * each), lane); });
}

class Driver {
 public:
  Driver(const Gemm& problem, const Context& context, const void* panels = nullptr)
      : context_(context), tuning_(context.kernels.tuning), batch_(problem.batch) {
    const int64_t in = context.kernels.input_size;
    const int32_t out = problem.output == problem.input ? context.kernels.input_size : context.kernels.value_size;
    const int64_t m = problem.m;
    p_ = {strided(problem.a, m, problem.k, in),
          strided(problem.b, problem.k, problem.n, in),
          strided(problem.c, m, problem.n, out),
          {static_cast<char*>(const_cast<void*>(problem.bias)), 0, out},
          m,
          problem.n,
          problem.k,
          problem.alpha,
          problem.beta,
          problem.activation,
          out,
          static_cast<const char*>(panels)};
    if (batch_ > 1) {
      a_item_ = problem.a.batch_stride * in;
      b_item_ = problem.b.batch_stride * in;
      c_item_ = problem.c.batch_stride * out;
    }
  }

  void run() {
    if (p_.k == 0) return run_without_sums();
    const Method method = choose_method(p_, context_);
    if (method.transposed) {
      p_.transpose();
      std::swap(a_item_, b_item_);
    }
    if (batch_ == 1 && useful_threads(method.cycles, context_.threads, tuning_) == 1 && is_small(p_, context_)) {
      return run_small(p_, method, context_.kernels);
    }
    run_blocked(method);
  }

 private:
  [[gnu::noinline]] void run_blocked(const Method& method) const {
    Split split = choose_split(p_, batch_, method, context_);
    const Blocking blocking = choose_blocking(p_, method, context_, split);
    if (batch_ == 1 && split.rows == p_.m && split.columns == p_.n && split.depth_parts == 1) {
      return run_task(p_, 0, p_.n, blocking, context_.kernels, Scratch(blocking.scratch_bytes).data());
    }
    run_parts(split, blocking);
  }

  void run_without_sums() const {
    if (p_.beta == 1 && p_.bias.data == nullptr && p_.activation == Activation::kNone) return;
    for (int64_t item = 0; item < batch_; ++item) {
      const Strided c = {p_.c.data + item * c_item_, p_.c.row, p_.c.column};
      epilogue_of(p_, context_.kernels)({{}, c, p_.bias, p_.m, p_.n, 0, p_.beta, p_.activation});
    }
  }

  void run_parts(const Split& split, const Blocking& blocking) const {
    const Kernels& kernels = context_.kernels;
    const int64_t row_parts = divide_up(p_.m, split.rows);
    const int64_t column_parts = divide_up(p_.n, split.columns);

    // All the memory is taken first, so that a failure changes nothing. When K is split, each part sums into its own C.
    const int64_t lane_bytes = round_up(blocking.scratch_bytes, 2 * kCacheLine);
    const int64_t sums_row = round_up(p_.n, kernels.lanes) * kernels.value_size;
    const int64_t sums_bytes = split.depth_parts > 1 ? round_up(p_.m * sums_row, 2 * kCacheLine) : 0;
    const Scratch scratch(split.threads * lane_bytes + split.depth_parts * sums_bytes);
    char* const memory = scratch.data();
    const Strided sums = {memory + split.threads * lane_bytes, sums_row, kernels.value_size};

    const int64_t parts = batch_ * split.depth_parts * row_parts * column_parts;
    parallel_ranges(parts, split.threads, [&, memory, sums](int64_t first, int64_t end, int32_t lane) {
      for (int64_t index = first; index < end; ++index) {
        int64_t rest = index;
        const auto next_digit = [&](int64_t base) {
          const int64_t before = rest;
          rest = divide_up(rest + 1, base) - 1;
          return before - rest * base;
        };
        const int64_t j = next_digit(column_parts) * split.columns;
        const int64_t i = next_digit(row_parts) * split.rows;
        const int64_t depth_part = next_digit(split.depth_parts);
        const int64_t l = depth_part * split.depth;

        Product part = p_;
        part.m = std::min(split.rows, p_.m - i);
        part.n = std::min(split.columns, p_.n - j);
        part.k = depth_part + 1 < split.depth_parts ? split.depth : p_.k - l;
        part.a.data = p_.a.at(i, l) + rest * a_item_;
        part.b.data = p_.b.at(l, j) + rest * b_item_;
        part.c.data = p_.c.at(i, j) + rest * c_item_;
        if (p_.bias.data != nullptr) part.bias.data = p_.bias.at(i, j);
        if (split.depth_parts > 1) {
          part.c = {sums.at(i, j) + depth_part * sums_bytes, sums.row, sums.column};
          part.bias = {};
          part.alpha = 1;
          part.beta = 0;
          part.activation = Activation::kNone;
          part.output_size = kernels.value_size;
        }
        run_task(part, j, p_.n, blocking, kernels, memory + lane * lane_bytes);
      }
    });
    if (split.depth_parts > 1) merge(sums, sums_bytes, split);
  }

  // Adds the parts along K up, always in the same order, and runs the epilogue.
  void merge(const Strided& sums, int64_t part_stride, const Split& split) const {
    const float cycles = static_cast<float>(p_.m * p_.n * split.depth_parts) * tuning_.cycles.reduce_element;
    parallel_ranges(p_.m, cycles > 4 * tuning_.cycles.min_per_thread ? split.threads : 1,
                    [&](int64_t first, int64_t end, int32_t) {
                      const Strided total = sums.from(first, 0);
                      for (int64_t part = 1; part < split.depth_parts; ++part) {
                        const Strided addend = {total.data + part * part_stride, total.row, total.column};
                        context_.kernels.epilogue({addend, total, {}, end - first, p_.n, 1, 1, Activation::kNone});
                      }
                      const Strided bias = p_.bias.data != nullptr ? p_.bias.from(first, 0) : Strided{};
                      epilogue_of(p_, context_.kernels)(
                          {total, p_.c.from(first, 0), bias, end - first, p_.n, p_.alpha, p_.beta, p_.activation});
                    });
  }

  const Context& context_;
  const Tuning& tuning_;
  Product p_;
  int64_t batch_;
  // Bytes from one product of the batch to the next.
  int64_t a_item_ = 0;
  int64_t b_item_ = 0;
  int64_t c_item_ = 0;
};

// Whether planning would cost more than it could save: a small product that a kernel can take as it lies.
DEVMAT_INLINE bool is_tiny(const Gemm& g, const Kernels& kernels) {
  const Tuning& tuning = kernels.tuning;
  if ((g.m | g.n) > tuning.tiny_max_mnk ||
      static_cast<uint64_t>(g.k - 1) >= static_cast<uint64_t>(tuning.tiny_max_side))
    return false;
  // Vectors that are partly empty leave less time before another way would pay off.
  const int64_t steps = g.m * g.k;
  const bool suits_tiles =
      steps * g.n <= tuning.tiny_max_mnk && (steps <= tuning.tiny_max_mk || 4 * g.n >= 3 * kernels.lanes ||
                                             (g.m <= tuning.tiny_max_side && 2 * g.n >= kernels.lanes));
  return suits_tiles && kernels.input_size == kernels.value_size &&
         ((g.b.column_stride == 1 && g.c.column_stride == 1) || g.n == 1) &&
         (g.activation == Activation::kNone || (g.activation == Activation::kRelu && g.bias != nullptr));
}

DEVMAT_INLINE Block tiny_block(const Gemm& g, int64_t size) {
  // A kernel never steps along a side of length 1.
  return {{static_cast<char*>(g.a.data), g.a.row_stride * size, g.a.column_stride * size},
          {static_cast<char*>(g.b.data), g.b.row_stride * size, size},
          {static_cast<char*>(g.c.data), g.c.row_stride * size, size},
          g.m,
          g.n,
          g.k,
          g.alpha,
          g.beta,
          nullptr,
          static_cast<const char*>(g.bias),
          g.activation == Activation::kRelu};
}

[[gnu::noinline]] void run_tiny_batch(const Gemm& g, const Context& context) {
  const Kernels& kernels = context.kernels;
  const int64_t size = kernels.value_size;
  const Tuning& tuning = kernels.tuning;
  const float each =
      tuning.cycles.pass_overhead + static_cast<float>(g.m * g.k * divide_up(g.n, kernels.lanes)) * tuning.cycles.fma;
  const int32_t threads = useful_threads(each * static_cast<float>(g.batch), context.threads, tuning);
  parallel_ranges(g.batch, threads, [&](int64_t first, int64_t end, int32_t) {
    Block block = tiny_block(g, size);
    for (int64_t item = first; item < end; ++item) {
      block.a.data = static_cast<char*>(g.a.data) + item * g.a.batch_stride * size;
      block.b.data = static_cast<char*>(g.b.data) + item * g.b.batch_stride * size;
      block.c.data = static_cast<char*>(g.c.data) + item * g.c.batch_stride * size;
      kernels.outer(block);
    }
  });
}

[[gnu::noinline]] void run_planned(const Gemm& problem, const Context& context) { Driver(problem, context).run(); }

}  // namespace

void gemm(const Gemm& problem, const Context& context) {
  if (!is_tiny(problem, context.kernels)) return run_planned(problem, context);
  if (problem.batch > 1) return run_tiny_batch(problem, context);
  context.kernels.outer(tiny_block(problem, context.kernels.value_size));
}

void gemm(const Gemm& problem) {
  const Kernels& kernels = active_kernels(problem.input);
  if (problem.batch == 1 && is_tiny(problem, kernels)) [[likely]] {
    return kernels.outer(tiny_block(problem, kernels.value_size));
  }
  gemm(problem, default_context(problem.input));
}

void gemm_packed(const Gemm& problem, const void* panels, const Context& context) {
  Driver(problem, context, panels).run();
}

size_t packed_bytes(int64_t k, int64_t n, const Context& context) { return PanelLayout(k, n, context).bytes; }

void pack_operand(const Matrices& b, int64_t k, int64_t n, const Context& context, void* packed) {
  const Kernels& kernels = context.kernels;
  const PanelLayout layout(k, n, context);
  const Strided from = strided(b, k, n, kernels.input_size);
  char* to = static_cast<char*>(packed);
  for (int64_t l = 0, depth = 0; l < k; l += depth, to += layout.block_stride) {
    depth = next_block(k - l, layout.kc, kKcMultiple);
    kernels.pack_panels({from.from(l, 0), depth, n, to, layout.row_stride, kernels.nr,
                         divide_up(depth, kernels.value_depth) * layout.row_stride});
  }
}

void unpack_column(const void* packed, int64_t k, int64_t n, int64_t j, const Context& context, char* to) {
  const PanelLayout layout(k, n, context);
  const int64_t nr = context.kernels.nr;
  const int64_t size = context.kernels.value_size;
  const char* block = static_cast<const char*>(packed);
  for (int64_t l = 0, depth = 0; l < k; l += depth, block += layout.block_stride) {
    depth = next_block(k - l, layout.kc, kKcMultiple);
    const char* column = block + j / nr * depth * layout.row_stride + j % nr * size;
    visit_word(context.kernels.value_size, [&](auto word) {
      for (int64_t i = 0; i < depth; ++i) memcpy(to + (l + i) * size, column + i * layout.row_stride, sizeof(word));
    });
  }
}

}  // namespace devmat::cpu
