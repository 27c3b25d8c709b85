#include <algorithm>

#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu {
namespace {

// Elements in one thread's task, where each costs a few instructions, and where each calls the C library.
constexpr int64_t kCheapGrain = 16 << 10;
constexpr int64_t kCostlyGrain = 1 << 10;

// The Team of core/commands/layer_norm.hpp: one thread, with independent partial results so that the loops vectorise.
struct OneThread {
  static bool leads() { return true; }

  template <class F>
  static void each(int64_t count, const F& f) {
    for (int64_t i = 0; i < count; ++i) f(i);
  }

  template <class F>
  static auto sum(int64_t count, const F& f) {
    using T = decltype(f(0));
    constexpr int kLanes = 8;
    constexpr int64_t kRun = 1024;  // partial sums join the total this often, which bounds their rounding
    double total = 0;
    int64_t i = 0;
    while (i + kLanes <= count) {
      T lanes[kLanes] = {};
      for (const int64_t end = std::min(count, i + kRun); i + kLanes <= end; i += kLanes) {
        for (int lane = 0; lane < kLanes; ++lane) lanes[lane] += f(i + lane);
      }
      total += ((lanes[0] + lanes[4]) + (lanes[1] + lanes[5])) + ((lanes[2] + lanes[6]) + (lanes[3] + lanes[7]));
    }
    for (; i < count; ++i) total += f(i);
    return static_cast<T>(total);
  }

  template <class F>
  static auto max(int64_t count, const F& f) {
    auto largest = f(0);
    for (int64_t i = 1; i < count; ++i) largest = std::max(largest, f(i));
    return largest;
  }
};

// Calls run(first, last) over [0, count), in tasks of `grain`.
template <class Run>
void share_out(int64_t count, int64_t grain, const Run& run) {
  if (count < 2 * grain) return run(0, count);
  parallel_for((count + grain - 1) / grain,
               [&](int64_t task) { run(task * grain, std::min(count, (task + 1) * grain)); });
}

template <class T, class RowCommand>
void run_rows(const RowCommand& command, int64_t grain) {
  share_out(command.rows, std::max<int64_t>(grain / command.width, 1), [&](int64_t first, int64_t last) {
    for (int64_t row = first; row < last; ++row) command.template run<T>(row, OneThread{});
  });
}

}  // namespace

void execute(const ActivationBackward& step) {
  const bool costly = step.derivative == Derivative::kGelu || step.derivative == Derivative::kGeluTanh;
  share_out(step.size, costly ? kCostlyGrain : kCheapGrain, [&](int64_t first, int64_t last) {
    visit_training_dtype(step.dtype, [&](auto item) {
      visit_op(step.derivative,
               [&](auto derivative) { step.run<decltype(derivative)::value, decltype(item)>(first, last, 1); });
    });
  });
}

void execute(const LayerNorm& norm) {
  visit_float_dtype(norm.dtype, [&](auto item) { run_rows<decltype(item)>(norm, kCheapGrain / 4); });
}

void execute(const RmsNorm& norm) {
  visit_float_dtype(norm.dtype, [&](auto item) { run_rows<decltype(item)>(norm, kCheapGrain / 2); });
}

void execute(const LayerNormBackward& norm) {
  visit_training_dtype(norm.dtype, [&](auto item) { run_rows<decltype(item)>(norm, kCheapGrain / 4); });
}

void execute(const Loss& loss) {
  const bool has_labels = loss.kind == LossKind::kCrossEntropy;
  for (int64_t row = 0; has_labels && row < loss.rows; ++row) {
    if (!loss.is_class(loss.label(row))) report({loss.label(row), loss.width, Fault::kLabel});
  }
  visit_training_dtype(loss.dtype,
                       [&](auto item) { run_rows<decltype(item)>(loss, has_labels ? kCostlyGrain / 2 : kCheapGrain); });
}

void execute(const Update& update) {
  share_out(update.size, kCheapGrain, [&](int64_t first, int64_t last) {
    visit_training_dtype(update.dtype, [&](auto item) { update.run<decltype(item)>(first, last, 1); });
  });
}

}  // namespace devmat::cpu
