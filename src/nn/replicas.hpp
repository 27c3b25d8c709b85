#pragma once

#include <array>

#include "dist/group.hpp"
#include "nn/feeder.hpp"
#include "nn/network.hpp"
#include "ops/training.hpp"

namespace devmat::nn {

// Sums over an epoch's rows, in the order of the history's keys: loss and right answers in training, then in
// validation.
inline constexpr int64_t kScoreCount = 4;
using Scores = std::array<double, kScoreCount>;

struct Recipe {
  LossKind loss;
  ops::Optimizer optimizer;
  double max_norm;  // 0 for no clipping
};

// A batch, cut up and on its way to this process's devices.
struct Shares {
  struct Share {
    Examples examples;
    int64_t first_row;
  };

  int64_t rows;                              // of the whole batch
  std::vector<std::optional<Share>> shares;  // nothing for a device that gets no rows
};

// A copy of a run's sums, which a device with no float64 keeps as float32.
Tensor sums_on_host(const Tensor& sums, DType dtype = DType::kFloat64);

// A network, mirrored on each device of a group. Every rank applies the same summed gradient, so they stay alike.
class Replicas {
 public:
  // `network` is trainable, and on the group's first device; with no group, it is the only replica. `sums` holds the
  // Scores so far, if there are any.
  Replicas(Network network, dist::Group* group, const Recipe& recipe, const std::optional<Tensor>& sums);

  // The first replica's, whose tensors are those that were passed in.
  const Network& network() const noexcept { return replicas_[0].network; }
  const Tensor& sums() const noexcept { return replicas_[0].sums; }

  Shares share_out(const Batch& batch);
  // A step that would make a parameter or a moment not finite makes the sum of right answers NaN instead. From then on,
  // or once the summed loss is not finite, this changes no parameter.
  void train(const Shares& batch, uint64_t seed);
  void begin_validation();
  void validate(const Shares& batch);

  // For the steps from now on. Returns whether that is a change.
  bool set_optimizer(const ops::Optimizer& optimizer);
  const ops::Optimizer& optimizer() const noexcept { return recipe_.optimizer; }
  // Gives every rank the first one's tensors. `which` has a flag for each Parameter::tensor() in order; empty is all.
  void mirror(std::span<const int64_t> which = {});

  Scores read_sums() const;
  // Takes the steps that changed nothing out of network()'s counts. It reads back, and only a failure needs it.
  void uncount_skipped_steps();
  // The epoch's one read-back. The sums then start from 0 again.
  Scores end_epoch(bool validated);
  // Waits for every device, then throws the first failure.
  void synchronize();

 private:
  struct Replica {
    Network network;
    Stream& stream;
    Tensor sums;
    Tensor steps_taken;
    Feeder feeder;
  };

  // pick(replica) for each.
  template <class Pick>
  std::vector<Tensor> collect(Pick pick) const;

  dist::Group* group_;
  Recipe recipe_;
  std::vector<Replica> replicas_;
  int64_t steps_queued_ = 0;
};

}  // namespace devmat::nn
