#pragma once

#include "nn/model.hpp"
#include "nn/replicas.hpp"

namespace devmat::nn {

struct TrainerOptions {
  int32_t max_epochs;
  int32_t num_gpus;
  double gradient_clip_val;
  uint64_t seed;
  Ref<dist::Group> group;  // if not null, in place of num_gpus
};

enum class Moment : int32_t { kStep = 1, kValidation = 2, kEpoch = 3 };

struct Progress {
  Moment moment;
  int32_t epoch;
  int64_t done;
  int64_t batches;
};

struct FitOptions {
  Data train;
  std::optional<Data> validation;
  LossKind loss;
  ops::Optimizer optimizer;
  int64_t batch_size;
  bool shuffle;
  bool resume;
  std::function<bool(const Progress&)> should_stop;  // may be empty
  std::function<ops::Optimizer()> optimizer_now;     // asked after each call of should_stop, which may change it
};

// All that a resumed run needs, besides the model.
struct Run {
  uint64_t seed;
  std::vector<Scores> history = {};  // means; NaN for what was not measured
  Place place = {};                  // within the epoch after those
  std::optional<Tensor> sums = {};   // over that much of it
  int64_t epoch_rows = 0;            // in all of it; 0 if that is not known

  int32_t epoch() const noexcept { return static_cast<int32_t>(history.size()); }
};

// include/devmat/trainer.h documents each call.
class Trainer {
 public:
  explicit Trainer(TrainerOptions options);

  const std::vector<Device>& devices() const noexcept { return devices_; }
  void fit(Model& model, const FitOptions& options);
  std::vector<double> history(std::string_view key) const;

  void save(const Model& model, const std::string& path) const;
  void load(Model& model, const std::string& path, bool cast);

 private:
  class Fit;
  class Claim;

  Run run() const;

  TrainerOptions options_;  // its group is null for a single rank
  std::vector<Device> devices_;
  std::atomic<bool> claimed_{false};
  uint64_t next_seed_;  // of the next run that starts afresh; it belongs to the call that has the claim
  mutable os::Mutex mutex_;
  Run run_;  // written under mutex_, and only by the call that has the claim
};

// The sole right to change a trainer, while it lives.
class Trainer::Claim {
 public:
  explicit Claim(Trainer& trainer);
  ~Claim() { trainer_.claimed_.store(false, std::memory_order_release); }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  void set_run(Run run) noexcept;
  // The same for a later state of the run that was last set. Only the new part of its history is copied.
  void advance_run(const Run& run);

 private:
  Trainer& trainer_;
};

}  // namespace devmat::nn
