#include "backend/cuda/kernels/training.hpp"

#include "backend/cuda/ops/teams.hpp"

namespace devmat::cuda {
namespace {

template <class RowCommand>
RowTeams row_teams(Card& card, const RowCommand& command) {
  constexpr int32_t kWarp = 32;
  constexpr int64_t kLeastSplit = 16 << 10;  // a shorter row takes one block less time than more launches would
  constexpr int64_t kLeastShare = 2 << 10;
  const int64_t blocks = kBlocksPerMultiprocessor * card.multiprocessors();
  const bool warps_fill_card = command.rows * kWarp >= blocks * kTrainingThreads;
  // A long row goes to a block even so: with fewer rows in flight, its later passes find it in the cache.
  if (command.width <= (warps_fill_card ? kLeastShare : kTrainingThreads)) return {kWarp, 1, 0, true, nullptr};
  const int64_t parts = command.width < kLeastSplit ? 1 : std::min(blocks / command.rows, command.width / kLeastShare);
  return {kTrainingThreads, static_cast<int32_t>(std::max<int64_t>(parts, 1)), 0, true, nullptr};
}

template <class RowCommand>
size_t shares_bytes(Card& card, const RowCommand& command) {
  const int32_t parts = row_teams(card, command).parts;
  return parts > 1 ? command.rows * kMostRowReductions * parts * sizeof(double) : 0;
}

template <class RowCommand>
void launch_rows(CudaStream& stream, const char* kernel, const RowCommand& command, int32_t reductions) {
  RowTeams teams = row_teams(stream.card(), command);
  teams.shares = reinterpret_cast<double*>(stream.scratch().data());
  const int64_t blocks = stream.blocks_for(command.rows * teams.parts, kTrainingThreads / teams.size);
  for (teams.phase = teams.parts > 1 ? 0 : reductions; teams.phase <= reductions; ++teams.phase) {
    teams.last = teams.phase == reductions;
    stream.launch(kernel, blocks, kTrainingThreads, RowLaunch<RowCommand>{command, teams});
  }
}

template <class FlatCommand>
void launch_elements(CudaStream& stream, const char* kernel, const FlatCommand& command) {
  stream.launch(kernel, stream.blocks_for(command.size, 2 * kTrainingThreads), kTrainingThreads, command);
}

}  // namespace

size_t scratch_bytes(Card& card, const LayerNorm& norm) { return shares_bytes(card, norm); }

size_t scratch_bytes(Card& card, const LayerNormBackward& norm) { return shares_bytes(card, norm); }

size_t scratch_bytes(Card& card, const RmsNorm& norm) { return shares_bytes(card, norm); }

size_t scratch_bytes(Card& card, const Loss& loss) { return shares_bytes(card, loss); }

void execute(CudaStream& stream, const ActivationBackward& step) {
  launch_elements(stream, "activation_backward", step);
}

void execute(CudaStream& stream, const LayerNorm& norm) { launch_rows(stream, "layer_norm", norm, 3); }

void execute(CudaStream& stream, const RmsNorm& norm) { launch_rows(stream, "rms_norm", norm, 2); }

void execute(CudaStream& stream, const LayerNormBackward& norm) { launch_rows(stream, "layer_norm_backward", norm, 5); }

void execute(CudaStream& stream, const Loss& loss) {
  Loss watched = loss;
  watched.fault = stream.fault();
  launch_rows(stream, "loss_rows", watched, loss.kind == LossKind::kMse ? 1 : 3);
}

void execute(CudaStream& stream, const Update& update) { launch_elements(stream, "update_parameter", update); }

}  // namespace devmat::cuda
