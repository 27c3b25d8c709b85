#include <bit>
#include <cmath>

#include "core/error.hpp"
#include "nn/gradients.hpp"
#include "nn/placement.hpp"
#include "nn/rank_consistency.hpp"
#include "nn/seeds.hpp"
#include "nn/trainer.hpp"

namespace devmat::nn {
namespace {

// What a run's seed is split into.
enum Purpose : uint64_t { kShuffling, kDropout, kNextRun };

Shape with_rows(Shape shape, int64_t rows) {
  shape[0] = rows;
  return shape;
}

uint64_t hash_of(const ops::Optimizer& optimizer) {
  auto hash = static_cast<uint64_t>(optimizer.kind);
  for (const double value : {optimizer.learning_rate, optimizer.weight_decay, optimizer.momentum, optimizer.beta1,
                             optimizer.beta2, optimizer.epsilon}) {
    hash = derive(hash, std::bit_cast<uint64_t>(value));
  }
  return hash;
}

// Needs no tensor on any device, so that data is refused before the model moves. Returns the shape of x.
Shape check_batch(const Network& network, LossKind loss, const Examples& examples, int64_t rows) {
  const auto& [x, y] = examples;
  const Shape shape = with_rows(x.shape(), rows);
  ops::check_loss(loss, network.check_input(shape, x.dtype(), std::nullopt), x.dtype(), with_rows(y.shape(), rows),
                  y.dtype());
  return shape;
}

}  // namespace

// One call of fit().
class Trainer::Fit {
 public:
  Fit(Trainer& trainer, Model& model, const FitOptions& options)
      : trainer_(trainer),
        group_(trainer.options_.group.get()),
        options_(options),
        claim_(trainer),
        edit_(model),
        run_(options.resume ? trainer.run() : Run{trainer.next_seed_}),
        train_(options.train, "training", options.batch_size,
               options.shuffle ? std::optional(derive(run_.seed, kShuffling)) : std::nullopt) {
    options.optimizer.check();
    if (options.validation) validation_.emplace(*options.validation, "validation", options.batch_size, std::nullopt);
  }

  void run() {
    Network network = prepare();
    if (has_other_processes()) agree(network);
    try {
      replicas_.emplace(std::move(network), group_,
                        Recipe{options_.loss, options_.optimizer, trainer_.options_.gradient_clip_val}, run_.sums);
      run_.sums = replicas_->sums();
      if (has_epochs_left()) run_.epoch_rows = train_.rows();
      Run shown = run_;
      edit_.publish(replicas_->network());
      claim_.set_run(std::move(shown));
      edit_.tape().reset();
      while (has_epochs_left() && run_epoch()) {
        if (has_epochs_left()) train_.begin(run_.epoch(), {});
      }
      if (has_other_processes()) spread_writes();                         // those of the last callback
      if (run_.place.batches > 0) require_sound(replicas_->read_sums());  // it was stopped before an epoch's check
      replicas_->synchronize();
    } catch (const Error& error) {
      wind_up(diverged_ || error.status() == Status::kIndex);
      throw;
    } catch (...) {
      wind_up(false);
      throw;
    }
  }

 private:
  bool has_epochs_left() const { return run_.epoch() < trainer_.options_.max_epochs; }
  bool has_other_processes() const { return group_ != nullptr && group_->size() > std::ssize(group_->devices()); }

  // The model as it will be trained. Users see no change yet.
  Network prepare() {
    Network network = edit_.network();
    std::optional<Shape> input;
    if (has_epochs_left()) {
      train_.begin(run_.epoch(), run_.place);
      train_.require_resumable(run_.epoch_rows);
      if (const auto& first = train_.peek()) input = check_batch(network, options_.loss, first->examples, first->rows);
    }
    if (!options_.resume) reset_optimizer(network);
    const Device device = trainer_.devices_[0];
    move_to(network, device, std::nullopt, nullptr);
    if (input) network.size_for(*input, stream_at(device, nullptr));
    network.trainable();
    if (validation_ && options_.validation->tensors) {
      check_batch(network, options_.loss, *options_.validation->tensors,
                  std::min(options_.batch_size, validation_->rows()));
    }
    return network;
  }

  void agree(Network network) const {
    auto layout = static_cast<uint64_t>(network.trainable().state.dtype);
    network.for_each_parameter([&](const Parameter& parameter) { layout = derive(layout, parameter.value.size()); });
    const uint64_t method =
        derive(hash_of(options_.optimizer), std::bit_cast<uint64_t>(trainer_.options_.gradient_clip_val));
    const Setting settings[] = {
        {"the model's parameters", layout},
        {"the optimiser or the clipping", method},
        {"the loss", static_cast<uint64_t>(options_.loss)},
        {"max_epochs", static_cast<uint64_t>(trainer_.options_.max_epochs)},
        {"the seed or the shuffling", derive(run_.seed, options_.shuffle)},
        {"batch_size", static_cast<uint64_t>(options_.batch_size)},
        {"the number of training rows", static_cast<uint64_t>(train_.rows())},
        {"the number of validation rows", validation_ ? validation_->rows() : UINT64_MAX},
        {"the place to resume from", derive(run_.epoch(), run_.place.rows)},
    };
    require_agreement(*group_, settings);
  }

  // Shows the model and the run to other calls: those of a callback, and those after the fit.
  void publish() {
    edit_.publish(replicas_->network());
    claim_.advance_run(run_);
  }

  // A callback, of the data or of the progress, sees only its process's first replica.
  void spread_writes() {
    if (group_ == nullptr) return;
    std::vector<int64_t> written = edit_.take_lent(replicas_->network());
    if (has_other_processes()) merge_changes(*group_, hash_of(replicas_->optimizer()), written);
    replicas_->mirror(written);
  }

  // Returns whether to go on.
  bool report(Moment moment, int32_t epoch, int64_t done, int64_t batches) {
    if (!options_.should_stop) return true;
    publish();
    if (options_.should_stop({moment, epoch, done, batches})) return false;
    if (has_epochs_left() && replicas_->set_optimizer(options_.optimizer_now())) publish();
    return true;
  }

  // Calls use(shares) for each batch while it returns true, and returns whether it always did. A GPU's next batch is
  // sent before the work on this one is queued, so that the two overlap.
  template <class Use>
  bool for_each_batch(Batches& batches, Use use) {
    const auto fetch = [&]() -> std::optional<Shares> {
      const std::optional<Batch> batch = batches.next();
      if (!batch) return std::nullopt;
      check_batch(replicas_->network(), options_.loss, batch->examples, batch->rows);
      return replicas_->share_out(*batch);
    };
    const bool ahead = trainer_.devices_[0].is_gpu();
    for (std::optional<Shares> next = fetch(); next;) {
      std::optional<Shares> current = std::exchange(next, ahead ? fetch() : std::nullopt);
      spread_writes();
      if (!use(*current)) return false;
      current.reset();
      if (!ahead) next = fetch();
    }
    return true;
  }

  bool train(const Shares& batch) {
    replicas_->train(batch, derive(derive(derive(run_.seed, kDropout), run_.epoch()), run_.place.batches));
    trainer_.next_seed_ = derive(run_.seed, kNextRun);
    ++run_.place.batches;
    run_.place.rows += batch.rows;
    // Looking costs nothing here. A group waits for the epoch's end, when its ranks on GPUs look too.
    if (group_ == nullptr && trainer_.devices_[0].is_cpu()) {
      require_sound(*reinterpret_cast<const Scores*>(run_.sums->data()));
    }
    return report(Moment::kStep, run_.epoch(), run_.place.batches, train_.count());
  }

  // Returns whether to go on.
  bool run_epoch() {
    if (!for_each_batch(train_, [&](const Shares& batch) { return train(batch); })) return false;
    Place validated;
    if (validation_) {
      validation_->begin(run_.epoch(), {});
      replicas_->begin_validation();
      const auto validate = [&](const Shares& batch) {
        replicas_->validate(batch);
        validated.rows += batch.rows;
        return report(Moment::kValidation, run_.epoch(), ++validated.batches, validation_->count());
      };
      if (!for_each_batch(*validation_, validate)) return false;
    }

    // Once the sums are taken, adding them to the history must not fail.
    if (run_.history.size() == run_.history.capacity()) run_.history.reserve(2 * run_.history.size() + 8);
    const Scores sums = replicas_->end_epoch(validation_.has_value());
    require_sound(sums);
    if (validation_) require_finite(sums[2], "validation");
    const auto mean = [](double sum, int64_t rows) { return rows > 0 ? sum / static_cast<double>(rows) : NAN; };
    const bool classifies = options_.loss == LossKind::kCrossEntropy;
    const Place trained = std::exchange(run_.place, {});
    run_.history.push_back({mean(sums[0], trained.rows), mean(sums[1], classifies ? trained.rows : 0),
                            mean(sums[2], validated.rows), mean(sums[3], classifies ? validated.rows : 0)});
    publish();
    return report(Moment::kEpoch, run_.epoch() - 1, trained.batches, trained.batches);
  }

  void require_sound(const Scores& sums) {
    // This comes first: after a loss that is not finite, no step is tried.
    if (!std::isfinite(sums[1])) {
      diverged_ = true;
      fail(Status::kState,
           "a gradient or an update is no longer finite after {} batches of epoch {}, so the model keeps its last good "
           "parameters; look for NaN and infinity in the data, scale it down, or lower the learning rate",
           run_.place.batches, run_.epoch());
    }
    require_finite(sums[0], "training");
  }

  void require_finite(double loss, const char* name) {
    if (std::isfinite(loss)) return;
    diverged_ = true;
    fail(Status::kState,
         "the {} loss is no longer finite: it is {} after {} batches of epoch {}; lower the learning rate, set "
         "gradient_clip_val, or look for NaN and infinity in the data",
         name, std::isnan(loss) ? "NaN" : "infinite", run_.place.batches, run_.epoch());
  }

  // After a failure, leaves no work pending, and a run that can be resumed. Sums that are spoiled restart the epoch.
  void wind_up(bool spoiled) noexcept {
    // All ranks see a loss diverge together, and their group stays usable.
    if (has_other_processes() && !diverged_) group_->abort();
    if (!replicas_) return;
    if (spoiled) {
      run_.place = {};
      run_.sums.reset();
    }
    const auto attempt = [](const auto& step) {
      try {
        step();
      } catch (const std::exception&) {  // the first failure is the one to report
      }
    };
    attempt([&] { replicas_->synchronize(); });
    attempt([&] { replicas_->uncount_skipped_steps(); });
    attempt([&] {
      edit_.publish(replicas_->network());
      claim_.set_run(std::move(run_));
    });
  }

  Trainer& trainer_;
  dist::Group* group_;
  const FitOptions& options_;
  Claim claim_;
  Model::Edit edit_;
  Run run_;
  Batches train_;
  std::optional<Batches> validation_;
  std::optional<Replicas> replicas_;
  bool diverged_ = false;
};

void Trainer::fit(Model& model, const FitOptions& options) { Fit(*this, model, options).run(); }

}  // namespace devmat::nn
