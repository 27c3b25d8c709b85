// A fit whose callbacks differ between the processes.
#include "dist/processes.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(Callbacks);

FitOptions regression() {
  return {.train = {normal(0, 1, {1}, {10, 3}), normal(0, 1, {2}, {10, 2})}, .batch_size = 4, .loss = nn::Loss::mse};
}

Group pair_from(const FakeProcess& process, Device first, Device second) {
  return process.join({process.rank == 0 ? first : second});
}

TEST_P(Callbacks, WhatTheFirstProcessWritesReachesAll) {
  const auto weights = [](const std::optional<Group>& group, bool writes) {
    const nn::Model net = nn::Linear(3, 2).initialize(1);
    FitOptions options = regression();
    options.progress = [&](const devmat_progress& now) {
      if (writes && now.done != 2) net.parameter("weight").select(0, now.epoch).fill(0.5);
      return false;
    };
    Trainer({.max_epochs = 2, .group = group}).fit(net, options);
    return values_of(net.parameter("weight"));
  };
  const Values expected = weights({}, true);
  run_processes(2, [&](FakeProcess& process) {
    EXPECT_TRUE(all_close(weights(pair_from(process, device(), other_device()), process.rank == 0), expected, 0, 1e-5));
  });
}

TEST_P(Callbacks, AnOptimiserThatOnlyOneProcessChangesIsAnErrorInAll) {
  run_processes(2, [&](FakeProcess& process) {
    FitOptions options = regression();
    options.progress = [&](const devmat_progress& now) {
      if (process.rank == 1 && now.event == DEVMAT_PROGRESS_EPOCH) options.optimizer.learning_rate /= 2;
      return false;
    };
    const Trainer trainer({.max_epochs = 2, .group = pair_from(process, device(), other_device())});
    EXPECT_FAILS(trainer.fit(nn::Linear(3, 2), options), DEVMAT_ERROR_INVALID_ARGUMENT, "differ in the optimiser");
  });
}

}  // namespace
}  // namespace devmat::test
