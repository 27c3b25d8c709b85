#include "nn/replicas.hpp"

#include <exception>

#include "nn/gradients.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
#include "ops/reduce.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::nn {
namespace {

Tensor training_part(const Tensor& sums) { return ops::slice(sums, 0, 0, kSpareElements); }
Tensor validation_part(const Tensor& sums) { return ops::slice(sums, 0, kSpareElements, kScoreCount); }
Tensor spare_part(const Network& network) { return ops::slice(*network.gradients, 0, -kSpareElements, INT64_MAX); }

void add_to(const Tensor& sums, const Tensor& terms, Stream& stream) {
  ops::binary(BinaryOp::kAdd, sums, ops::cast(terms, sums.dtype(), &stream), &stream, &sums);
}

// The same layers on another device, with undefined values.
Network blank_copy(Network network, Stream& stream) {
  const auto replace = [&](Tensor& tensor) { tensor = ops::empty(tensor.shape(), tensor.dtype(), stream); };
  for (Stage& stage : network.stages) stage.state.device = stream.device();
  network.for_each_parameter([&](Parameter& parameter) {
    replace(parameter.value);
    for (Tensor& moment : parameter.moments) replace(moment);
    parameter.gradient.reset();
  });
  return network;
}

}  // namespace

Tensor sums_on_host(const Tensor& sums, DType dtype) {
  return ops::cast(ops::to(sums, Device::cpu(), nullptr), dtype, nullptr);
}

Replicas::Replicas(Network network, dist::Group* group, const Recipe& recipe, const std::optional<Tensor>& sums)
    : group_(group), recipe_(recipe) {
  const std::vector<Device> devices =
      group != nullptr ? group->devices() : std::vector{network.trainable().state.device};
  prepare_optimizer(network, recipe.optimizer, runtime::stream_for(devices[0], nullptr));
  for (const Device device : devices) {
    Stream& stream = runtime::stream_for(device, nullptr);
    const DType wide = stream.backend().has_float64() ? DType::kFloat64 : DType::kFloat32;
    replicas_.push_back({replicas_.empty() ? network : blank_copy(network, stream), stream,
                         sums ? ops::to(sums_on_host(*sums, wide), device, nullptr)
                              : ops::full({kScoreCount}, 0, wide, device, &stream),
                         ops::full({}, 0, DType::kInt64, device, &stream), Feeder(stream)});
    pack_gradients(replicas_.back().network, stream);
  }
  if (group != nullptr) mirror();
}

template <class Pick>
std::vector<Tensor> Replicas::collect(Pick pick) const {
  std::vector<Tensor> tensors;
  tensors.reserve(replicas_.size());
  for (const Replica& replica : replicas_) tensors.push_back(pick(replica));
  return tensors;
}

void Replicas::mirror(std::span<const int64_t> which) {
  const std::vector<Stage>& stages = network().stages;
  size_t index = 0;
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    for (size_t i = 0; i < stages[stage].state.parameters.size(); ++i) {
      for (size_t part = 0; part < stages[stage].state.parameters[i].tensor_count(); ++part, ++index) {
        if (!which.empty() && which[index] == 0) continue;
        const auto pick = [&](const Replica& replica) {
          return replica.network.stages[stage].state.parameters[i].tensor(part);
        };
        group_->broadcast(collect(pick), 0);
      }
    }
  }
}

Shares Replicas::share_out(const Batch& batch) {
  const int64_t ranks = group_ != nullptr ? group_->size() : 1;
  const auto start_of = [&](int64_t rank) { return batch.rows / ranks * rank + std::min(rank, batch.rows % ranks); };
  Shares result{batch.rows, {}};
  int64_t rank = group_ != nullptr ? group_->rank() : 0;
  for (Replica& replica : replicas_) {
    const int64_t first = start_of(rank);
    const int64_t rows = start_of(++rank) - first;
    auto& share = result.shares.emplace_back();
    if (rows > 0) share = {replica.feeder.bring(batch, first, rows), first};
  }
  return result;
}

void Replicas::train(const Shares& batch, uint64_t seed) {
  for (size_t i = 0; i < replicas_.size(); ++i) {
    auto& [network, stream, sums, steps_taken, feeder] = replicas_[i];
    const auto& share = batch.shares[i];
    if (!share) {
      ops::fill(*network.gradients, 0, &stream);
      continue;
    }
    Tape tape = network.forward(share->examples.x, {seed, share->first_row}, stream);
    // Every row weighs the same however the batch was cut, so the ranks' gradients only need summing.
    ops::Scores scores =
        ops::score(recipe_.loss, tape.output, share->examples.y, 1 / static_cast<double>(batch.rows), stream);
    const Tensor spare = spare_part(network);
    ops::reduce(ReduceOp::kSum, scores.rows, Dims{1}, false, &stream, &spare);
    network.backward(std::move(tape), *std::move(scores.gradient), {stream, false, false});
  }
  if (group_ != nullptr) group_->all_reduce(collect([](const Replica& replica) { return *replica.network.gradients; }));
  for (auto& [network, stream, sums, steps_taken, feeder] : replicas_) {
    add_to(training_part(sums), spare_part(network), stream);
    if (recipe_.max_norm > 0) clip_gradients(network, recipe_.max_norm, stream);
    step_if_finite(network, recipe_.optimizer, sums, steps_taken, stream);
  }
  ++steps_queued_;
}

bool Replicas::set_optimizer(const ops::Optimizer& optimizer) {
  if (optimizer == recipe_.optimizer) return false;
  optimizer.check();
  for (Replica& replica : replicas_) {
    Network prepared = replica.network;  // so that a failure leaves no layer with only some of its moments
    prepare_optimizer(prepared, optimizer, replica.stream);
    replica.network = std::move(prepared);
  }
  recipe_.optimizer = optimizer;
  return true;
}

Scores Replicas::read_sums() const {
  Scores scores{};
  ops::to_host(sums().dtype() == DType::kFloat64 ? sums() : sums_on_host(sums()), scores.data(), sizeof(scores),
               nullptr);
  // The other devices may have met a bad label.
  for (size_t i = 1; i < replicas_.size(); ++i) replicas_[i].stream.synchronize();
  return scores;
}

void Replicas::uncount_skipped_steps() {
  int64_t taken = 0;
  ops::to_host(replicas_[0].steps_taken, &taken, sizeof(taken), nullptr);
  const int64_t skipped = std::exchange(steps_queued_, taken) - taken;
  for (Stage& stage : replicas_[0].network.stages)
    stage.state.steps -= std::clamp<int64_t>(skipped, 0, stage.state.steps);
}

void Replicas::begin_validation() {
  for (const Replica& replica : replicas_) ops::fill(validation_part(replica.sums), 0, &replica.stream);
}

void Replicas::validate(const Shares& batch) {
  for (size_t i = 0; i < replicas_.size(); ++i) {
    if (!batch.shares[i]) continue;
    const auto& [network, stream, sums, steps_taken, feeder] = replicas_[i];
    const auto& [x, y] = batch.shares[i]->examples;
    const Tensor rows = ops::score(recipe_.loss, network.predict(x, stream), y, std::nullopt, stream).rows;
    add_to(validation_part(sums), ops::reduce(ReduceOp::kSum, rows, Dims{1}, false, &stream), stream);
  }
}

Scores Replicas::end_epoch(bool validated) {
  if (group_ != nullptr && validated) {
    group_->all_reduce(collect([](const Replica& replica) { return validation_part(replica.sums); }));
  }
  const Scores scores = read_sums();
  for (const Replica& replica : replicas_) ops::fill(replica.sums, 0, &replica.stream);
  return scores;
}

void Replicas::synchronize() {
  std::exception_ptr failure;
  for (const Replica& replica : replicas_) {
    try {
      replica.stream.synchronize();
    } catch (const std::exception&) {
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace devmat::nn
