#include "nn/trainer.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "runtime/registry.hpp"

namespace devmat::nn {
namespace {

constexpr std::string_view kHistoryKeys[kScoreCount] = {"train_loss", "train_accuracy", "val_loss", "val_accuracy"};

std::vector<Device> choose_devices(int32_t num_gpus) {
  if (num_gpus == 0) return {Device::cpu()};  // without starting CUDA
  std::vector<Device> devices = runtime::try_all_gpus();
  if (std::ssize(devices) > num_gpus) devices.erase(devices.begin() + num_gpus, devices.end());
  return devices;
}

}  // namespace

Trainer::Trainer(TrainerOptions options)
    : options_(std::move(options)), next_seed_(options_.seed), run_{options_.seed} {
  auto& [max_epochs, num_gpus, clip, seed, group] = options_;
  if (max_epochs < 1) fail(Status::kInvalidArgument, "max_epochs is {}; it must be 1 or more", max_epochs);
  if (num_gpus < 0) fail(Status::kInvalidArgument, "num_gpus is {}; it must be 0 or more", num_gpus);
  if (!(clip >= 0)) fail(Status::kInvalidArgument, "gradient_clip_val is {}; it must be above 0, or 0 for none", clip);
  devices_ = group ? group->devices() : choose_devices(num_gpus);
  if (!group && devices_.size() > 1) group = make_ref<dist::Group>(devices_);
  if (group && group->size() == 1) group = {};
}

Run Trainer::run() const {
  const os::Lock lock(mutex_);
  return run_;
}

std::vector<double> Trainer::history(std::string_view key) const {
  const auto* found = std::find(std::begin(kHistoryKeys), std::end(kHistoryKeys), key);
  if (found == std::end(kHistoryKeys)) {
    fail(Status::kNotFound, "the history has no key {}; use {}, {}, {} or {}", quote(key), kHistoryKeys[0],
         kHistoryKeys[1], kHistoryKeys[2], kHistoryKeys[3]);
  }
  std::vector<double> values;
  const os::Lock lock(mutex_);
  values.reserve(run_.history.size());
  for (const Scores& scores : run_.history) values.push_back(scores[found - kHistoryKeys]);
  if (std::all_of(values.begin(), values.end(), [](double value) { return std::isnan(value); })) values.clear();
  return values;
}

Trainer::Claim::Claim(Trainer& trainer) : trainer_(trainer) {
  if (trainer.claimed_.exchange(true, std::memory_order_acquire)) {
    fail(Status::kState, "another call is fitting with the trainer, or loading it; wait until that returns");
  }
}

void Trainer::Claim::set_run(Run run) noexcept {
  const os::Lock lock(trainer_.mutex_);
  std::swap(trainer_.run_, run);
}

void Trainer::Claim::advance_run(const Run& run) {
  std::optional<Tensor> sums = run.sums;  // the old ones are released outside the lock
  const os::Lock lock(trainer_.mutex_);
  Run& shown = trainer_.run_;
  shown.history.insert(shown.history.end(), run.history.begin() + shown.epoch(), run.history.end());
  shown.place = run.place;
  shown.sums.swap(sums);
}

}  // namespace devmat::nn
