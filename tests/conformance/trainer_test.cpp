#include <cmath>
#include <set>

#include "backends/cuda_double/control.hpp"
#include "support/files.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

using namespace nn;

constexpr int64_t kRows = 21;  // in batches of 5, the last has one row

class Fit : public DeviceTest {
 protected:
  static Trainer trainer(int32_t epochs, const std::vector<Device>& devices = {device()}) {
    return Trainer({.max_epochs = epochs, .gradient_clip_val = 0.5, .seed = 11, .group = Group(devices)});
  }

  static Model model(double dropout = 0.25) {
    return Sequential({Flatten(), LazyLinear(6), ReLU(), Dropout(dropout), LayerNorm(6), Linear(6, 3)}).initialize(2);
  }

  // The label is the place of the largest of the first three features.
  static Data examples(int64_t rows) {
    Values x;
    Values y;
    for (int64_t i = 0; i < 4 * rows; ++i) x.push_back(std::sin(static_cast<double>(i * i + rows)));
    for (auto row = x.begin(); row != x.end(); row += 4)
      y.push_back(static_cast<double>(std::max_element(row, row + 3) - row));
    return {make_on(cpu(), x, {rows, 2, 2}), make_on(cpu(), y, {rows}, DType::int64)};
  }

  static FitOptions options() {
    return {.train = examples(kRows), .validation = examples(7), .batch_size = 5, .optimizer = optim::AdamW(0.02)};
  }

  // The parameters, then the history.
  static Values outcome(const Model& net, const History& history) {
    Values all;
    const auto add = [&](const Values& values) { all.insert(all.end(), values.begin(), values.end()); };
    for (const auto& [name, tensor] : net.state_dict()) add(values_of(tensor));
    for (const Values& values : {history.train_loss, history.train_accuracy, history.val_loss, history.val_accuracy})
      add(values);
    return all;
  }

  static Values outcome_of(const Trainer& with, const FitOptions& settings, const Model& net = model()) {
    return outcome(net, with.fit(net, settings));
  }

  static std::function<bool(const devmat_progress&)> stop_at(int32_t event, int32_t epoch, int64_t done) {
    return [=](const devmat_progress& now) { return now.event == event && now.epoch == epoch && now.done == done; };
  }

  // Batches of 5 in order, through one pair of tensors that is filled anew each time.
  static Data from_callback(const Data& data, Device where) {
    const Batch reused{empty({5, 2, 2}, DType::float32, where), empty({5}, DType::int64, where)};
    return Data([=](int32_t, int64_t index) -> std::optional<Batch> {
      const Tensor x = data.tensors.x.slice(0, 5 * index, 5 * index + 5);
      if (x.size() == 0) return std::nullopt;
      Batch batch{reused.x.slice(0, 0, x.shape()[0]), reused.y.slice(0, 0, x.shape()[0])};
      batch.x.copy_from(x);
      batch.y.copy_from(data.tensors.y.slice(0, 5 * index, 5 * index + 5));
      return batch;
    });
  }
};

INSTANTIATE_TEST_SUITE_P(On, Fit, testing::ValuesIn(all_devices()), device_name);

TEST(Trainer, UsesAsManyOfTheGpusAskedForAsExist) {
  EXPECT_EQ(Trainer().devices(), std::vector{cpu()});
  EXPECT_EQ(Trainer({.num_gpus = 1}).devices(), std::vector{try_gpu()});
  EXPECT_EQ(Trainer({.num_gpus = 100}).devices(), try_all_gpus());
  EXPECT_FAILS(Trainer({.max_epochs = 0}), DEVMAT_ERROR_INVALID_ARGUMENT, "max_epochs is 0");
  EXPECT_FAILS(Trainer({.num_gpus = -1}), DEVMAT_ERROR_INVALID_ARGUMENT, "num_gpus is -1");
  EXPECT_FAILS(Trainer({.gradient_clip_val = NAN}), DEVMAT_ERROR_INVALID_ARGUMENT, "gradient_clip_val");
}

TEST_P(Fit, MatchesALoopWrittenByHandInWhichTheShortBatchCounts) {
  FitOptions settings = options();
  settings.shuffle = false;
  const Model net = model(0);
  History expected;
  const auto epoch = [&](const Batch& data, bool learns, Values& losses, Values& accuracies) {
    const int64_t rows = data.y.size();
    losses.push_back(0);
    accuracies.push_back(0);
    for (int64_t first = 0; first < rows; first += 5) {
      const Tensor y = data.y.slice(0, first, first + 5);
      const Tensor output = net.forward(data.x.slice(0, first, first + 5), 0);
      const LossAndGradient result = loss(Loss::cross_entropy, output, y);
      losses.back() += result.value.item() * static_cast<double>(y.size()) / static_cast<double>(rows);
      for (int64_t i = 0; i < y.size(); ++i) {
        const Values logits = values_of(output.select(0, i));
        const auto choice = std::max_element(logits.begin(), logits.end()) - logits.begin();
        if (choice == y.select(0, i).item_int()) accuracies.back() += 1 / static_cast<double>(rows);
      }
      if (!learns) continue;
      net.backward(result.gradient);
      net.clip_gradients(0.5);
      net.step(settings.optimizer);
    }
  };
  for (int i = 0; i < 2; ++i) {
    epoch(settings.train.tensors, true, expected.train_loss, expected.train_accuracy);
    epoch(settings.validation->tensors, false, expected.val_loss, expected.val_accuracy);
  }

  const Model fitted = model(0);
  const Values actual = outcome_of(trainer(2), settings, fitted);
  EXPECT_TRUE(all_close(actual, outcome(net, expected), 1e-4, 1e-5));
  EXPECT_EQ(fitted.device(), device());
  for (const Device where : {cpu(), device()}) {
    FitOptions called = settings;
    called.train = from_callback(settings.train, where);
    called.validation = from_callback(*settings.validation, where);
    EXPECT_EQ(outcome_of(trainer(2), called, model(0)), actual) << where;
  }
}

TEST_P(Fit, TheSeedAloneDecidesTheShuffleWhereverTheDataIs) {
  FitOptions settings = options();
  const Values first = outcome_of(trainer(1), settings, model(0));
  EXPECT_NE(outcome_of(Trainer({.gradient_clip_val = 0.5, .seed = 12, .group = Group({device()})}), settings, model(0)),
            first);
  settings.train = {scrambled(settings.train.tensors.x.to(device())), settings.train.tensors.y.to(other_device())};
  EXPECT_EQ(outcome_of(trainer(1), settings, model(0)), first);
}

TEST_P(Fit, EachEpochHasEveryRowOnceInANewOrder) {
  // The model is the constant 0, so a batch of one row gives the bias a gradient of -2 times the target.
  const Model net = Linear(1, 1);
  net.parameter("bias").fill(0);
  std::vector<Values> seen(2);
  const auto note = [&](const devmat_progress& now) {
    if (now.event == DEVMAT_PROGRESS_STEP) seen[now.epoch].push_back(net.gradient("bias").item() / -2);
    return false;
  };
  const Tensor targets = iota({9, 1});
  const History history = Trainer({.max_epochs = 2, .group = Group({device()})})
                              .fit(net, {{zeros({9, 1}), targets}, {}, 1, Loss::mse, optim::SGD(0), true, false, note});
  EXPECT_THAT(seen, testing::Each(testing::UnorderedElementsAreArray(values_of(targets))));
  EXPECT_NE(seen[0], seen[1]);
  EXPECT_EQ(history.train_loss, Values(2, 204.0 / 9));
  EXPECT_TRUE(history.train_accuracy.empty() && history.val_loss.empty());
}

TEST_P(Fit, ACallbackSeesEveryStepAndMayPredictButNotChangeTheModel) {
  const Model net = model();
  const Trainer running = trainer(1);
  FitOptions settings = options();
  std::string seen;
  settings.progress = [&](const devmat_progress& now) {
    seen += "?SVE"[now.event] + std::to_string(now.done) + "/" + std::to_string(now.batches) + " ";
    EXPECT_EQ(running.history().val_loss.size(), now.event == DEVMAT_PROGRESS_EPOCH ? 1U : 0U);
    EXPECT_EQ(net(iota({1, 4})).shape(), (Shape{1, 3}));
    EXPECT_FAILS(net[1].to(cpu()), DEVMAT_ERROR_STATE, "another call");
    EXPECT_FAILS(running.fit(model(), options()), DEVMAT_ERROR_STATE, "another call");
    return false;
  };
  running.fit(net, settings);
  EXPECT_EQ(seen, "S1/5 S2/5 S3/5 S4/5 S5/5 V1/2 V2/2 E5/5 ");
}

TEST_P(Fit, ARunResumedFromAnyPointGivesTheBitsOfAnUnbrokenOne) {
  const ScratchFolder folder;
  FitOptions settings = options();
  const auto check_resuming = [&](const std::vector<std::function<bool(const devmat_progress&)>>& stops) {
    const Values unbroken = outcome_of(trainer(2), settings);
    for (const auto& stop : stops) {
      const Model net = model();
      const Trainer first = trainer(2);
      FitOptions part = settings;
      part.progress = [&](const devmat_progress& now) {
        if (stop(now)) first.save(net, folder / "run");
        return stop(now);
      };
      EXPECT_LT(first.fit(net, part).train_loss.size(), 2U);
      part.progress = {};
      part.resume = true;
      EXPECT_EQ(outcome_of(first, part, net), unbroken);

      const Model restored = model().initialize(99);
      const Trainer second({.max_epochs = 2, .gradient_clip_val = 0.5, .seed = 99, .group = Group({device()})});
      second.load(restored, folder / "run");
      EXPECT_EQ(restored.device(), cpu());
      EXPECT_EQ(outcome_of(second, part, restored), unbroken);
    }
  };
  check_resuming({stop_at(DEVMAT_PROGRESS_STEP, 0, 5), stop_at(DEVMAT_PROGRESS_VALIDATION, 0, 1),
                  stop_at(DEVMAT_PROGRESS_EPOCH, 0, 5), stop_at(DEVMAT_PROGRESS_STEP, 1, 2)});
  settings.train = from_callback(settings.train, cpu());
  settings.optimizer = optim::SGD(0.1, 0.9);
  check_resuming({stop_at(DEVMAT_PROGRESS_STEP, 1, 2)});
}

TEST_P(Fit, AFailingCallbackEndsARunThatCanGoOn) {
  FitOptions settings = options();
  const Data data = settings.train = from_callback(settings.train, cpu());
  const Values unbroken = outcome_of(trainer(1), settings);
  const Model net = model();
  const Trainer running = trainer(1);
  settings.train = Data([&](int32_t epoch, int64_t index) {
    if (index == 3) throw std::out_of_range("the disk went away");
    return data.source(epoch, index);
  });
  EXPECT_THROW(running.fit(net, settings), std::out_of_range);
  EXPECT_THAT(devmat_last_error(), testing::HasSubstr("batch 3 of epoch 0"));
  settings.train = data;
  settings.resume = true;
  EXPECT_EQ(outcome_of(running, settings, net), unbroken);
}

TEST_P(Fit, AFailingCallbackCanSayWhy) {
  auto data = detail::blank<devmat_data>();
  data.batch = [](void*, int32_t, int64_t, devmat_tensor** x, devmat_tensor**) {
    return devmat_load("no-such-batch.npy", nullptr, devmat_cpu(), nullptr, x);
  };
  data.describe = [](void*, devmat_status) { return devmat_last_error(); };
  const devmat_optimizer sgd = optim::SGD(0.1);
  auto settings = detail::blank<devmat_fit_options>();
  settings.train = &data;
  settings.optimizer = &sgd;
  settings.loss = DEVMAT_LOSS_MSE;
  EXPECT_STATUS(devmat_trainer_fit(trainer(1).handle(), model().handle(), &settings), DEVMAT_ERROR_NOT_FOUND,
                "batch 0 of epoch 0: load: ", "no-such-batch.npy");
}

TEST_P(Fit, ABadLossOrLabelStopsTheRunBeforeItSpoilsTheModel) {
  std::vector<Device> devices = {device()};
  if (device().is_gpu() && other_device().is_gpu()) devices.push_back(other_device());
  FitOptions settings = options();
  settings.shuffle = false;
  settings.progress = stop_at(DEVMAT_PROGRESS_STEP, 0, 2);
  const Values two_steps = outcome_of(trainer(3, devices), settings);
  settings.progress = {};
  Model net = model();
  settings.train.tensors.y.select(0, 14).fill(7);
  EXPECT_FAILS(trainer(3, devices).fit(net, settings), DEVMAT_ERROR_INDEX, "label 7", "3 classes");
  EXPECT_EQ(outcome(net, {}), two_steps);

  net = model();
  settings.train = examples(kRows);
  settings.train.tensors.x.select(0, 14).fill(NAN);
  EXPECT_FAILS(trainer(3, devices).fit(net, settings), DEVMAT_ERROR_STATE, "training loss is no longer finite", "NaN",
               "epoch 0");
  EXPECT_EQ(outcome(net, {}), two_steps);
}

TEST_P(Fit, AStepThatIsNotFiniteIsAnErrorAndIsNotTakenThoughTheLossIsFinite) {
  std::vector<std::vector<Device>> groups = {{device()}};
  if (device().is_gpu() && other_device().is_gpu()) groups.push_back({device(), other_device()});
  const auto saturating = [] { return Sequential({Flatten(), Linear(4, 6), Tanh(), Linear(6, 3)}).initialize(2); };
  for (const std::vector<Device>& devices : groups) {
    for (const double clip : {0, 1}) {
      for (const int64_t bad_batch : {2, 4}) {  // in the middle, and the last
        const auto make = [&] { return Trainer({.gradient_clip_val = clip, .group = Group(devices)}); };
        FitOptions settings = options();
        settings.shuffle = false;
        settings.progress = stop_at(DEVMAT_PROGRESS_STEP, 0, bad_batch);
        const Model good = saturating();
        make().fit(good, settings);
        settings.train.tensors.x.select(0, 5 * bad_batch).select(0, 0).select(0, 0).fill(HUGE_VAL);
        for (const int64_t last_step : {bad_batch + 1, int64_t{0}}) {  // stopped just after it, or never
          settings.progress = stop_at(DEVMAT_PROGRESS_STEP, 0, last_step);
          const Model net = saturating();
          const Trainer failing = make();
          EXPECT_FAILS(failing.fit(net, settings), DEVMAT_ERROR_STATE, "gradient", "no longer finite");
          EXPECT_EQ(outcome(net, {}), outcome(good, {}));
          const ScratchFolder folder;
          failing.save(net, folder / "run");
          EXPECT_EQ(File(folder / "run").metadata().at("optimizer.1.weight.steps"), std::to_string(bad_batch));
        }
      }
    }
  }
}

TEST_P(Fit, AnUpdateThatOverflowsIsNotTaken) {
  for (const devmat_optimizer& optimizer : {optim::SGD(1e30), optim::SGD(1e30, 0.9), optim::Adam(0.1)}) {
    const Model net = Sequential({Linear(1, 1), Linear(1, 1)}).initialize(1);
    const Values before = outcome(net, {});
    const Data data{full(1e15, {1, 1}), zeros({1, 1})};
    EXPECT_FAILS(Trainer({.group = Group({device()})}).fit(net, {data, {}, 1, Loss::mse, optimizer}),
                 DEVMAT_ERROR_STATE, "update", "no longer finite");
    EXPECT_EQ(outcome(net, {}), before);
  }
}

TEST_P(Fit, EachFitOfATrainerHasNewMasksAndANewOrderWhichTheSeedRepeats) {
  for (const bool shuffle : {false, true}) {
    FitOptions settings = options();
    settings.shuffle = shuffle;
    const auto three_fits = [&] {
      const Trainer one = trainer(1);
      std::vector<Values> outcomes(3);
      for (Values& values : outcomes) values = outcome_of(one, settings, model(shuffle ? 0 : 0.25));
      return outcomes;
    };
    const std::vector<Values> outcomes = three_fits();
    EXPECT_EQ(std::set(outcomes.begin(), outcomes.end()).size(), 3U);
    EXPECT_EQ(three_fits(), outcomes);
  }
}

TEST_P(Fit, DataThatCannotFinishTheEpochIsRefusedOnResuming) {
  const ScratchFolder folder;
  const Model net = model();
  const Trainer first = trainer(1);
  FitOptions settings = options();
  settings.progress = stop_at(DEVMAT_PROGRESS_STEP, 0, 3);
  first.fit(net, settings);
  first.save(net, folder / "run");
  const Trainer second = trainer(1);
  second.load(net, folder / "run");
  settings.progress = {};
  settings.resume = true;
  for (const int64_t rows : {10, 15, 18, 30}) {
    settings.train = examples(rows);
    EXPECT_FAILS(second.fit(net, settings), DEVMAT_ERROR_INVALID_ARGUMENT, "15 rows of 21", std::to_string(rows));
  }
  settings.train = from_callback(examples(10), cpu());
  EXPECT_FAILS(second.fit(net, settings), DEVMAT_ERROR_INVALID_ARGUMENT, "3 batches", "fewer");
  EXPECT_TRUE(second.history().train_loss.empty());
  settings.train = examples(kRows);
  EXPECT_EQ(outcome_of(second, settings, net), outcome_of(trainer(1), options()));

  settings = options();
  settings.train = from_callback(settings.train, cpu());
  settings.progress = stop_at(DEVMAT_PROGRESS_STEP, 0, 5);
  first.fit(net, settings);
  settings.resume = true;
  EXPECT_EQ(first.fit(net, settings).train_loss.size(), 1U);  // it had stopped just after the last batch
}

TEST_P(Fit, ACallbackMayChangeTheOptimiser) {
  FitOptions settings = options();
  settings.validation.reset();
  const Model expected = model();
  trainer(1).fit(expected, settings);
  settings.progress = [&](const devmat_progress& now) {
    if (now.event == DEVMAT_PROGRESS_EPOCH) settings.optimizer = optim::SGD(0, 0.5);
    return false;
  };
  const Model net = model();
  trainer(2).fit(net, settings);
  EXPECT_EQ(outcome(net, {}), outcome(expected, {}));
}

TEST_P(Fit, WhatACallbackWritesReachesBothGpus) {
  if (!device().is_gpu() || !other_device().is_gpu()) GTEST_SKIP() << "needs two GPUs";
  const auto meddled = [&](const std::vector<Device>& devices) {
    const Model net = model().to(devices[0]);
    const Tensor held = net.parameter("5.weight");
    FitOptions settings = options();
    const Data data = from_callback(settings.train, cpu());
    settings.train = Data([&](int32_t epoch, int64_t index) {
      if (epoch == 1 && index == 0) net.parameter("1.bias").fill(0.5);
      return data.source(epoch, index);
    });
    settings.progress = [&](const devmat_progress& now) {
      if (now.done == 2) held.select(0, 1).fill(0.25);
      if (now.done == 3) net.parameter("4.weight", DEVMAT_PARAMETER_FIRST_MOMENT).fill(0.1);
      if (now.done == 5) net.parameter("5.bias").select(0, 0).fill(1);
      return false;
    };
    return outcome_of(trainer(2, devices), settings, net);
  };
  EXPECT_TRUE(all_close(meddled({device(), other_device()}), meddled({cpu()}), 1e-4, 1e-5));

  // A parameter that no one holds any longer is not copied at each step.
  const auto transfers = [&](bool look) {
    const Model net = model();
    FitOptions settings = options();
    settings.progress = [&](const devmat_progress& now) {
      if (look && now.event == DEVMAT_PROGRESS_STEP && now.done == 1) net.parameter("5.weight");
      return false;
    };
    other_device().reset_statistics();
    Trainer({.group = Group({device(), other_device()}, {.flags = DEVMAT_GROUP_NO_NCCL})}).fit(net, settings);
    return other_device().get_int("transfers_in");
  };
  EXPECT_EQ(transfers(true), transfers(false) + 1);
}

TEST_P(Fit, BadDataIsRefusedBeforeTheModelMoves) {
  const Model net = model();
  const auto fit = [&](const Data& train, int64_t batch_size = 5) { trainer(1).fit(net, {train, {}, batch_size}); };
  const Batch good = examples(4).tensors;
  EXPECT_FAILS(fit({good.x, good.y}, 0), DEVMAT_ERROR_INVALID_ARGUMENT, "batch_size is 0");
  EXPECT_FAILS(fit({good.x, {}}), DEVMAT_ERROR_INVALID_ARGUMENT, "both x and y");
  EXPECT_FAILS(fit({good.x, good.y.slice(0, 0, 3)}), DEVMAT_ERROR_SHAPE, "(4, 2, 2)", "(3,)");
  EXPECT_FAILS(fit(examples(0)), DEVMAT_ERROR_SHAPE, "at least 1");
  EXPECT_FAILS(fit({zeros({4, 4}, DType::uint8), good.y}), DEVMAT_ERROR_DTYPE, "uint8", "devmat_tensor_cast");
  EXPECT_FAILS(fit({good.x, zeros({4})}), DEVMAT_ERROR_DTYPE, "integer");
  EXPECT_FAILS(fit(Data([](int32_t, int64_t) { return std::nullopt; })), DEVMAT_ERROR_INVALID_ARGUMENT, "no batches");
  EXPECT_FAILS(trainer(1).fit(net, {examples(4), Data(zeros({4, 5}), good.y)}), DEVMAT_ERROR_SHAPE, "(4, 5)");
  EXPECT_EQ(net.device(), cpu());
  EXPECT_EQ(net[1].str(), "LazyLinear(6)");
}

TEST_P(Fit, AnEpochReadsBackOnceAndTakesNoMoreMemory) {
  FitOptions settings = options();
  std::vector<std::vector<int64_t>> memory;
  settings.progress = [&](const devmat_progress& now) {
    if (now.event != DEVMAT_PROGRESS_EPOCH) return false;
    memory.push_back({device().get_int("live_bytes"), device().get_int("cached_bytes"), cpu().get_int("live_bytes")});
    if (!device().is_gpu() || !cuda_double::present()) return false;
    if (now.epoch > 0) {
      EXPECT_EQ(cuda_double::counted("copies:to_host"), 1);
      EXPECT_EQ(cuda_double::counted("bytes:to_host"), 32);
      EXPECT_EQ(cuda_double::counted("copies:to_device"), 2 * (5 + 2));
      EXPECT_EQ(cuda_double::counted("pageable_copies") + cuda_double::counted("cuMem*Alloc*"), 0);
    }
    cuda_double::reset_counts();
    return false;
  };
  trainer(4).fit(model(), settings);
  EXPECT_EQ(memory.at(3), memory.at(1));
}

TEST_P(Fit, TwoGpusMatchOneDeviceWithUnevenSplits) {
  if (!device().is_gpu() || !other_device().is_gpu()) GTEST_SKIP() << "needs two GPUs";
  const Values expected = outcome_of(trainer(2, {cpu()}), options());
  for (const uint32_t flags : {0U, DEVMAT_GROUP_NO_NCCL}) {
    const Group group({device(), other_device()}, {.flags = flags});
    const Trainer both({.max_epochs = 2, .gradient_clip_val = 0.5, .seed = 11, .group = group});
    const Model net = model();
    FitOptions settings = options();
    settings.progress = stop_at(DEVMAT_PROGRESS_STEP, 0, 3);  // so that the optimiser's state is mirrored too
    both.fit(net, settings);
    settings.progress = {};
    settings.resume = true;
    device().reset_statistics();
    other_device().reset_statistics();
    EXPECT_TRUE(all_close(outcome_of(both, settings, net), expected, 1e-4, 1e-5)) << group.transport();
    EXPECT_EQ(net.device(), device());
    EXPECT_GT(other_device().get_int("transfers_in"), 0);
  }
}

// A change to the format must leave this file readable. It is 2 epochs and 3 steps into the run of these tests.
TEST_P(Fit, ACheckpointOfVersion1StillResumes) {
  const Model net = model().to(device());
  const Trainer resumed = trainer(3);
  resumed.load(net, DEVMAT_TEST_DATA "/checkpoint-v1.safetensors");
  EXPECT_EQ(resumed.history().train_loss.size(), 2U);
  EXPECT_EQ(net.parameter("1.weight", DEVMAT_PARAMETER_SECOND_MOMENT).device(), device());
  FitOptions settings = options();
  settings.resume = true;
  EXPECT_TRUE(all_close(outcome_of(resumed, settings, net), outcome_of(trainer(3, {cpu()}), options()), 1e-4, 1e-5));
}

// Version 0.1.0 wrote both files: a checkpoint from step 3 of the second epoch, and the data with what resuming gave.
TEST_P(Fit, AReleasedCheckpointOpensWholeAndResumesAsItDid) {
  const std::string path = DEVMAT_TEST_DATA "/checkpoint-0.1.0.safetensors";
  const NamedTensors then = File(DEVMAT_TEST_DATA "/checkpoint-0.1.0-resumed.safetensors").load_all();
  const Model net = model().to(device(), DType::float64);
  const Trainer resumed({.max_epochs = 3, .gradient_clip_val = 0.5, .seed = 99, .group = Group({device()})});
  resumed.load(net, path);

  const ScratchFolder folder;
  resumed.save(net, folder / "again");
  EXPECT_EQ(File(folder / "again").metadata(), File(path).metadata());
  const NamedTensors again = File(folder / "again").load_all();
  EXPECT_EQ(again.size(), File(path).load_all().size());
  for (const auto& [name, tensor] : File(path).load_all()) {
    EXPECT_TRUE(all_close(values_of(again.at(name)), values_of(tensor), 0)) << name;
  }

  FitOptions settings = options();
  settings.resume = true;
  settings.validation.reset();
  settings.train = {then.at("x").slice(0, 0, 14), then.at("y").slice(0, 0, 14)};
  EXPECT_FAILS(resumed.fit(net, settings), DEVMAT_ERROR_INVALID_ARGUMENT, "15 rows", "14 rows");
  settings.train = {then.at("x"), then.at("y")};
  EXPECT_TRUE(all_close(resumed.fit(net, settings).train_loss, values_of(then.at("train_loss")), 1e-10));
  for (const auto& [name, tensor] : net.state_dict()) {
    EXPECT_TRUE(all_close(values_of(tensor), values_of(then.at(name)), 1e-10, 1e-12)) << name;
  }
}

TEST_P(Fit, ANewerOrDamagedCheckpointIsRefusedAndChangesNothing) {
  const ScratchFolder folder;
  const File good(DEVMAT_TEST_DATA "/checkpoint-v1.safetensors");
  const Model net = model().to(device());
  net(iota({1, 4}));
  const Trainer idle = trainer(3);
  const Values before = outcome(net, idle.history());
  const auto load_with = [&](const std::string& key, const std::optional<std::string>& text,
                             const Tensor& tensor = {}) {
    NamedTensors tensors = good.load_all();
    Metadata metadata = good.metadata();
    tensors.erase(key);
    metadata.erase(key);
    if (text) metadata[key] = *text;
    if (tensor.handle() != nullptr) tensors[key] = tensor;
    save_named(folder / "run", tensors, {metadata, false, {}});
    idle.load(net, folder / "run");
  };
  EXPECT_FAILS(load_with("devmat_checkpoint", "2"), DEVMAT_ERROR_UNSUPPORTED, "version 2", "update devmat");
  EXPECT_FAILS(load_with("devmat_checkpoint", {}), DEVMAT_ERROR_FORMAT, "not a checkpoint", "devmat_model_load_state");
  EXPECT_FAILS(load_with("rows", "-1"), DEVMAT_ERROR_FORMAT, "rows", "-1");
  EXPECT_FAILS(load_with("epoch", "2000000000"), DEVMAT_ERROR_FORMAT, "trainer.history");
  EXPECT_FAILS(load_with("optimizer.5.weight.kind", "lion"), DEVMAT_ERROR_FORMAT, "lion");
  EXPECT_FAILS(load_with("optimizer.5.bias.exp_avg", {}), DEVMAT_ERROR_FORMAT, "optimizer.5.bias.exp_avg");
  EXPECT_FAILS(load_with("optimizer.5.bias.exp_avg", {}, zeros({2})), DEVMAT_ERROR_FORMAT, "(2,)", "(3,)");
  EXPECT_FAILS(load_with("stray", {}, zeros({2})), DEVMAT_ERROR_FORMAT, "stray");
  EXPECT_FAILS(load_with("model.5.bias", {}), DEVMAT_ERROR_INVALID_ARGUMENT, "missing", "5.bias");
  EXPECT_EQ(outcome(net, idle.history()), before);
}

}  // namespace
}  // namespace devmat::test
