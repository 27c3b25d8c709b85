#include <cmath>

#include "dist/mpi/job.hpp"

namespace devmat::test {
namespace {

// 22 rows in batches of 7 give uneven shares, and a last batch with no row for some ranks.
FitOptions fit_options() {
  const auto data = [](int64_t rows, double phase) {
    Values x(rows * 5);
    Values y(rows);
    for (size_t i = 0; i < x.size(); ++i) x[i] = std::sin(phase + static_cast<double>(i * i));
    for (size_t i = 0; i < y.size(); ++i) y[i] = static_cast<double>(i % 3);
    return Data(make_on(cpu(), x, {rows, 5}), make_on(cpu(), y, {rows}, DType::int64));
  };
  return {.train = data(22, 0), .validation = data(8, 1), .batch_size = 7, .optimizer = optim::SGD(0.1, 0.9)};
}

nn::Model network(uint64_t seed) {
  return nn::Sequential({nn::Linear(5, 8), nn::Tanh(), nn::Dropout(0.25), nn::Linear(8, 3)}).initialize(seed);
}

Trainer trainer_on(const std::optional<Group>& group) {
  return Trainer({.max_epochs = 3, .gradient_clip_val = 0.5, .seed = 7, .group = group});
}

TEST(Mpi, TwoProcessesTrainAsOneDoes) {
  const nn::Model alone = network(1);
  const History expected = trainer_on({}).fit(alone, fit_options());

  // Only the first process's parameters count.
  const nn::Model model = network(1 + process());
  const Group group = world_group(own_devices(2 - process()));
  const History history = trainer_on(group).fit(model, fit_options());

  ASSERT_EQ(history.train_loss.size(), 3);
  EXPECT_TRUE(all_close(history.train_loss, expected.train_loss, 1e-5));
  EXPECT_TRUE(all_close(history.val_loss, expected.val_loss, 1e-5));
  EXPECT_EQ(history.train_accuracy, expected.train_accuracy);
  EXPECT_EQ(history.val_accuracy, expected.val_accuracy);
  for (const std::string& name : model.parameter_names()) {
    const Values own = values_of(model.parameter(name));
    EXPECT_TRUE(all_close(own, values_of(alone.parameter(name)), 0, 1e-5)) << name;
    EXPECT_FALSE(all_close(own, values_of(network(1).parameter(name)), 0, 1e-3)) << name << " was not trained";
    Values first = own;
    MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_DOUBLE, 0, MPI_COMM_WORLD);
    EXPECT_EQ(own, first) << name << " differs between the processes";
  }
}

TEST(MpiFailure, ARankThatFailsInTrainingGivesTheOtherAStatus) {
  const std::vector<Device> devices = own_devices();
  MPI_Barrier(MPI_COMM_WORLD);
  const Trainer trainer = trainer_on(world_group(devices, kShortTimeout));
  FitOptions options = fit_options();
  options.progress = [](const devmat_progress& now) {
    if (process() == 1 && now.epoch == 1 && now.done == 2) throw Error(DEVMAT_ERROR_IO, "the disk has gone");
    return false;
  };
  if (process() == 1) {
    EXPECT_FAILS(trainer.fit(network(1), options), DEVMAT_ERROR_IO, "the disk has gone");
  } else {
    EXPECT_FAILS(trainer.fit(network(1), options), DEVMAT_ERROR_COMMUNICATION, "timed out");
  }
  EXPECT_EQ(trainer.history().train_loss.size(), 1);
}

}  // namespace
}  // namespace devmat::test
