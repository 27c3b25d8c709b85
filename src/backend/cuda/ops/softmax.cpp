#include "backend/cuda/ops/teams.hpp"
#include "core/math/exponentials.hpp"

namespace devmat::cuda {
namespace {

Teams teams_for(Card& card, const Softmax& softmax) {
  const int64_t rows = softmax.rows.size();
  const int64_t threads = divide_up(softmax.length, softmax_batch(item_size(softmax.dtype)));
  if (threads <= kMostSoftmaxThreads) return {rows, static_cast<int32_t>(power_of_two_from(threads)), 1, false};
  // One large block a multiprocessor leaves few rows in flight, so they are still in the cache for the second pass.
  if (rows >= card.multiprocessors()) return {rows, kMostSoftmaxThreads, 1, false};
  const int64_t wanted = kBlocksPerMultiprocessor * card.multiprocessors() / rows;
  return {rows, kOperationThreads, static_cast<int32_t>(std::min(wanted, divide_up(threads, kOperationThreads))),
          false};
}

void launch_softmax(CudaStream& stream, SoftmaxLaunch launch) {
  constexpr int64_t kMostBlocks = INT32_MAX;
  const char* kernel = DEVMAT_FLOAT_KERNEL_FOR("softmax", launch.softmax.dtype);
  for (const int64_t blocks = launch.teams.blocks(); launch.first_block < blocks; launch.first_block += kMostBlocks) {
    stream.launch(kernel, std::min(blocks - launch.first_block, kMostBlocks), launch.teams.threads(), launch);
  }
}

}  // namespace

size_t scratch_bytes(Card& card, const Softmax& softmax) {
  const Teams teams = teams_for(card, softmax);
  return teams.parts > 1 ? teams.rows * teams.parts * sizeof(Exponentials<double>) : 0;
}

void execute(CudaStream& stream, const Softmax& softmax) {
  const Teams teams = teams_for(stream.card(), softmax);
  void* measures = stream.scratch().data();
  if (teams.parts > 1) launch_softmax(stream, {softmax, teams, 0, measures, true});
  launch_softmax(stream, {softmax, teams, 0, measures, false});
}

}  // namespace devmat::cuda
