#include <bit>

#include "backend/cuda/operations.hpp"
#include "core/partial.hpp"

namespace devmat::cuda {
namespace {

constexpr int64_t kWarp = 32;
constexpr int64_t kGroupsPerThread = 8;  // fewer do not pay for merging a team's results
constexpr int64_t kBlocksPerMultiprocessor = 8;

// For rows of `groups` groups each.
Teams plan_teams(const CudaStream& stream, int64_t rows, int64_t groups, bool across) {
  const auto power_of_two = [](int64_t n) { return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(n))); };
  // A warp should read neighbours, whether they lie along a row or across the rows.
  const int64_t least = across ? 1 : std::min(kWarp, power_of_two(groups));
  const int64_t most = across ? kOperationThreads / std::min(kWarp, power_of_two(rows)) : kOperationThreads;
  Teams teams{rows, static_cast<int32_t>(std::clamp(power_of_two(groups / kGroupsPerThread), least, most)), 1, across};
  const int64_t wanted = kBlocksPerMultiprocessor * stream.context().info().multiprocessors / teams.blocks();
  const auto fit = static_cast<int64_t>(CudaStream::kLeastWorkspace / sizeof(Partial<double>)) / rows;
  teams.parts =
      static_cast<int32_t>(std::max<int64_t>(1, std::min({wanted, fit, groups / (teams.size * kGroupsPerThread)})));
  return teams;
}

template <class Launch>
void launch_teams(CudaStream& stream, const char* kernel, const Launch& launch) {
  stream.launch(kernel, stream.blocks_for(launch.teams.blocks(), 1), kOperationThreads, launch);
}

}  // namespace

void execute(CudaStream& stream, const Reduce& reduce) {
  const char* kernel = DEVMAT_KERNEL_FOR("reduce", reduce.operand_dtype());
  const int64_t rows = reduce.results.size();
  const Teams teams = plan_teams(stream, rows, group_count(reduce.elements), rows > 1 && reduce.runs_across_results());
  void* partials = teams.parts > 1 ? stream.workspace() : nullptr;
  launch_teams(stream, kernel, ReduceLaunch{reduce, teams, partials, 0});
  if (teams.parts == 1) return;
  Teams merging = plan_teams(stream, rows, teams.parts, false);
  merging.parts = 1;
  launch_teams(stream, kernel, ReduceLaunch{reduce, merging, partials, teams.parts});
}

void execute(CudaStream& stream, const Softmax& softmax) {
  const char* kernel = DEVMAT_KERNEL_FOR("softmax", softmax.dtype);
  const Teams teams = plan_teams(stream, softmax.rows.size(), (softmax.length + kGroup - 1) / kGroup, false);
  void* measures = teams.parts > 1 ? stream.workspace() : nullptr;
  if (teams.parts > 1) launch_teams(stream, kernel, SoftmaxLaunch{softmax, teams, measures, true});
  launch_teams(stream, kernel, SoftmaxLaunch{softmax, teams, measures, false});
}

}  // namespace devmat::cuda
