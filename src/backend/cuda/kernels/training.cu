#include "backend/cuda/kernels/grid.cuh"
#include "backend/cuda/kernels/training.hpp"
#include "core/training.hpp"

namespace devmat::cuda {
namespace {

// The Team of core/layers.hpp. Each lane combines the same pairs, so all get the same bits, on every run.
struct WarpTeam {
  int lane = static_cast<int>(threadIdx.x) % kWarpSize;

  DEVMAT_DEVICE bool leads() const { return lane == 0; }

  template <class F>
  DEVMAT_DEVICE void each(int64_t count, const F& f) const {
    for (int64_t i = lane; i < count; i += kWarpSize) f(i);
  }

  template <class F>
  DEVMAT_DEVICE auto sum(int64_t count, const F& f) const {
    decltype(f(0)) total = 0;
    each(count, [&](int64_t i) { total += f(i); });
    for (int mask = kWarpSize / 2; mask > 0; mask /= 2) total += shuffle_xor(total, mask);
    return total;
  }

  template <class F>
  DEVMAT_DEVICE auto max(int64_t count, const F& f) const {
    auto largest = f(0);
    const auto take = [&](auto value) { largest = largest < value ? value : largest; };
    each(count, [&](int64_t i) { take(f(i)); });
    for (int mask = kWarpSize / 2; mask > 0; mask /= 2) take(shuffle_xor(largest, mask));
    return largest;
  }
};

template <class T, class RowCommand>
DEVMAT_DEVICE void run_rows_in_warps(const RowCommand& command) {
  static_assert(kTrainingRowsPerBlock * kWarpSize == kTrainingThreads);
  for (int64_t row = thread_index() / kWarpSize; row < command.rows; row += thread_count() / kWarpSize) {
    command.template run<T>(row, WarpTeam{});
  }
}

}  // namespace

DEVMAT_KERNEL(chain_rule, kTrainingThreads, Chain, chain) {
  visit_training_dtype(chain.dtype, [&](auto item) {
    using T = decltype(item);
    visit_op(chain.slope,
             [&](auto slope) { chain.run<decltype(slope)::value, T>(thread_index(), chain.size, thread_count()); });
  });
}

DEVMAT_KERNEL(layer_norm, kTrainingThreads, LayerNorm, command) {
  visit_float_dtype(command.dtype, [&](auto item) { run_rows_in_warps<decltype(item)>(command); });
}

DEVMAT_KERNEL(layer_norm_backward, kTrainingThreads, LayerNormBackward, command) {
  visit_training_dtype(command.dtype, [&](auto item) { run_rows_in_warps<decltype(item)>(command); });
}

DEVMAT_KERNEL(loss_rows, kTrainingThreads, Loss, loss) {
  visit_training_dtype(loss.dtype, [&](auto item) { run_rows_in_warps<decltype(item)>(loss); });
}

DEVMAT_KERNEL(update_parameter, kTrainingThreads, Update, update) {
  visit_training_dtype(update.dtype,
                       [&](auto item) { update.run<decltype(item)>(thread_index(), update.size, thread_count()); });
}

}  // namespace devmat::cuda
