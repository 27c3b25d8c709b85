#include "backend/cuda/kernels/teams.cuh"
#include "backend/cuda/kernels/training.hpp"
#include "core/commands/activation_backward.hpp"
#include "core/commands/layer_norm.hpp"
#include "core/commands/loss.hpp"
#include "core/commands/update.hpp"

namespace devmat::cuda {
namespace {

// The Team of core/commands/layer_norm.hpp. Each thread combines the same pairs, so all get the same bits, on every
// run.
template <class Value>
class RowTeam {
 public:
  DEVMAT_DEVICE RowTeam(const RowTeams& teams, int64_t row, int part, Value* shared)
      : teams_(teams),
        shares_(teams.shares + row * kMostRowReductions * teams.parts),
        shared_(shared),
        part_(part),
        rank_(static_cast<int>(threadIdx.x) & (teams.size - 1)) {}

  DEVMAT_DEVICE bool leads() const { return teams_.last && part_ == 0 && rank_ == 0; }

  template <class F>
  DEVMAT_DEVICE void each(int64_t count, const F& f) const {
    if (!teams_.last) return;
    DEVMAT_NO_UNROLL
    for (int64_t i = first(); i < count; i += step()) f(i);
  }

  template <class F>
  DEVMAT_DEVICE Value sum(int64_t count, const F& f) const {
    return reduce(count, f, 0, [](Value& into, Value other) { into += other; });
  }

  template <class F>
  DEVMAT_DEVICE Value max(int64_t count, const F& f) const {
    return reduce(count, f, -Value(INFINITY), [](Value& into, Value other) { into = into < other ? other : into; });
  }

 private:
  DEVMAT_DEVICE int first() const { return part_ * teams_.size + rank_; }
  DEVMAT_DEVICE int step() const { return teams_.parts * teams_.size; }

  template <class F, class Merge>
  DEVMAT_DEVICE Value reduce(int64_t count, const F& f, Value neutral, const Merge& merge) const {
    const int number = reductions_++;
    const bool split = teams_.parts > 1;
    if (split && number > teams_.phase) return neutral;
    Value result = neutral;
    if (split && number < teams_.phase) {
      DEVMAT_NO_UNROLL
      for (int part = rank_; part < teams_.parts; part += teams_.size) {
        merge(result, static_cast<Value>(shares_[number * teams_.parts + part]));
      }
    } else {
      DEVMAT_UNROLL_BY_4
      for (int64_t i = first(); i < count; i += step()) merge(result, f(i));
    }
    result = merge_neighbours(result, teams_.size, shared_, merge);
    if (split && number == teams_.phase && rank_ == 0) shares_[number * teams_.parts + part_] = result;
    return result;
  }

  const RowTeams& teams_;
  double* shares_;
  Value* shared_;
  int part_;
  int rank_;
  mutable int reductions_ = 0;
};

template <class T, class RowCommand>
DEVMAT_DEVICE void run_rows(const RowLaunch<RowCommand>& launch) {
  DEVMAT_SHARED(shared, Compute<T>[kTrainingThreads / kWarpSize]);
  const RowTeams& teams = launch.teams;
  const int per_block = kTrainingThreads / teams.size;
  const int64_t shares = launch.command.rows * teams.parts;
  for (int64_t share = int64_t{blockIdx.x} * per_block + threadIdx.x / teams.size; share < shares;
       share += gridDim.x * per_block) {
    const int64_t row = teams.parts == 1 ? share : share / teams.parts;
    const auto part = static_cast<int>(share - row * teams.parts);
    launch.command.template run<T>(row, RowTeam<Compute<T>>(teams, row, part, shared));
  }
}

}  // namespace

DEVMAT_KERNEL(activation_backward, kTrainingThreads, ActivationBackward, step) {
  visit_training_dtype(step.dtype, [&](auto item) {
    using T = decltype(item);
    visit_op(step.derivative, [&](auto derivative) {
      step.run<decltype(derivative)::value, T>(thread_index(), step.size, thread_count());
    });
  });
}

DEVMAT_KERNEL(layer_norm, kTrainingThreads, RowLaunch<LayerNorm>, launch) {
  visit_float_dtype(launch.command.dtype, [&](auto item) { run_rows<decltype(item)>(launch); });
}

DEVMAT_RESIDENT_KERNEL(rms_norm, kTrainingThreads, 2, RowLaunch<RmsNorm>, launch) {
  visit_float_dtype(launch.command.dtype, [&](auto item) { run_rows<decltype(item)>(launch); });
}

DEVMAT_KERNEL(layer_norm_backward, kTrainingThreads, RowLaunch<LayerNormBackward>, launch) {
  visit_training_dtype(launch.command.dtype, [&](auto item) { run_rows<decltype(item)>(launch); });
}

DEVMAT_RESIDENT_KERNEL(loss_rows, kTrainingThreads, 2, RowLaunch<Loss>, launch) {
  visit_training_dtype(launch.command.dtype, [&](auto item) { run_rows<decltype(item)>(launch); });
}

DEVMAT_RESIDENT_KERNEL(update_parameter, kTrainingThreads, 3, Update, update) {
  visit_training_dtype(update.dtype,
                       [&](auto item) { update.run<decltype(item)>(thread_index(), update.size, thread_count()); });
}

}  // namespace devmat::cuda
