// The driver. It plans a product in three steps (method.hpp, split.hpp, blocking.hpp), then hands its parts to the
// threads (parts.hpp, task.hpp). It knows element types only by their sizes.
#include "backend/cpu/gemm/gemm.hpp"

#include <algorithm>

#include "backend/cpu/gemm/parts.hpp"
#include "backend/cpu/gemm/processor.hpp"
#include "backend/cpu/gemm/scratch.hpp"
#include "backend/cpu/gemm/small.hpp"
#include "backend/cpu/gemm/task.hpp"
#include "backend/cpu/gemm/tiny.hpp"
#include "backend/cpu/gemm/tuning.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu {
namespace {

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
      items_.a = problem.a.batch_stride * in;
      items_.b = problem.b.batch_stride * in;
      items_.c = problem.c.batch_stride * out;
    }
  }

  void run() {
    if (p_.k == 0) return run_without_sums();
    Method method = choose_method(p_, context_);
    // A product with little reuse waits for its operands, which a second core's cache helps with.
    const float inputs = static_cast<float>(p_.m + p_.n) * static_cast<float>(p_.k * context_.kernels.input_size);
    method.cycles = std::max(method.cycles, inputs * tuning_.cycles.l2_byte);
    if (method.transposed) {
      p_.transpose();
      std::swap(items_.a, items_.b);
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
    run_in_parts(p_, batch_, items_, split, blocking, context_.kernels);
  }

  void run_without_sums() const {
    if (p_.beta == 1 && p_.bias.data == nullptr && p_.activation == Activation::kNone) return;
    for (int64_t item = 0; item < batch_; ++item) {
      const Strided c = {p_.c.data + item * items_.c, p_.c.row, p_.c.column};
      epilogue_of(p_, context_.kernels)({{}, c, p_.bias, p_.m, p_.n, 0, p_.beta, p_.activation});
    }
  }

  const Context& context_;
  const Tuning& tuning_;
  Product p_;
  int64_t batch_;
  BatchSteps items_ = {};
};

// Whether planning would cost more than it could save.
DEVMAT_INLINE bool is_tiny(const Gemm& g, const Kernels& kernels, TinyPlan& plan) {
  if (g.k == 0) return false;
  const int64_t strides[] = {g.a.row_stride,    g.a.column_stride, g.b.row_stride,
                             g.b.column_stride, g.c.row_stride,    g.c.column_stride};
  plan_tiny(g.m, g.n, g.k, strides, kernels, plan);
  return plan.kernel != nullptr;
}

// `outer` applies a bias and a ReLU in its registers. It takes the products that the plain tiny kernels do.
[[gnu::noinline]] void run_tiny_layer(const Gemm& g, const TinyPlan& plan, char* a, char* b, char* c) {
  const Kernels& kernels = *plan.kernels;
  const int64_t size = kernels.value_size;
  const Strided result = strided({c, g.c.row_stride, g.c.column_stride, 0}, g.m, g.n, size);
  char* const bias = static_cast<char*>(const_cast<void*>(g.bias));
  const bool relu = g.activation == Activation::kRelu;
  if (bias != nullptr && (relu || g.activation == Activation::kNone) && !plan.transposed &&
      plan.kernel == kernels.tiny(g.m, g.n)) {
    return kernels.outer({{a, plan.a_row, plan.a_column},
                          {b, plan.b_row, size},
                          result,
                          g.m,
                          g.n,
                          g.k,
                          g.alpha,
                          g.beta,
                          nullptr,
                          bias,
                          relu});
  }
  plan.run(g.alpha, a, b, g.beta, c);
  kernels.epilogue({result, result, {bias, 0, size}, g.m, g.n, 1, 0, g.activation});
}

DEVMAT_INLINE void run_tiny(const Gemm& g, const TinyPlan& plan, int64_t item) {
  const int64_t size = plan.kernels->value_size;
  char* const a = static_cast<char*>(g.a.data) + item * g.a.batch_stride * size;
  char* const b = static_cast<char*>(g.b.data) + item * g.b.batch_stride * size;
  char* const c = static_cast<char*>(g.c.data) + item * g.c.batch_stride * size;
  if (g.bias != nullptr || g.activation != Activation::kNone) return run_tiny_layer(g, plan, a, b, c);
  plan.run(g.alpha, a, b, g.beta, c);
}

[[gnu::noinline]] void run_tiny_batch(const Gemm& g, const TinyPlan& plan, const Context& context) {
  const Tuning& tuning = context.kernels.tuning;
  const int64_t fmas = plan.rows * plan.depth * divide_up(plan.columns, context.kernels.lanes);
  const float each = tuning.cycles.pass_overhead + static_cast<float>(fmas) * tuning.cycles.fma;
  const int32_t threads = useful_threads(each * static_cast<float>(g.batch), context.threads, tuning);
  parallel_ranges(g.batch, threads, [&](int64_t first, int64_t end, int32_t) {
    for (int64_t item = first; item < end; ++item) run_tiny(g, plan, item);
  });
}

[[gnu::noinline]] void run_planned(const Gemm& problem, const Context& context) { Driver(problem, context).run(); }

}  // namespace

void gemm(const Gemm& problem, const Context& context) {
  TinyPlan plan;
  if (!is_tiny(problem, context.kernels, plan)) return run_planned(problem, context);
  problem.batch > 1 ? run_tiny_batch(problem, plan, context) : run_tiny(problem, plan, 0);
}

void gemm(const Gemm& problem) {
  TinyPlan plan;
  if (!is_tiny(problem, active_kernels(problem.input), plan)) {
    return run_planned(problem, default_context(problem.input));
  }
  problem.batch > 1 ? run_tiny_batch(problem, plan, default_context(problem.input)) : run_tiny(problem, plan, 0);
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
