#include "backend/vulkan/ops/teams.hpp"

namespace devmat::vulkan {
namespace {

Teams teams_for(const Reduce& reduce) {
  return {reduce.results.size(), reduce.elements.size(), reduce.runs_across_results()};
}

}  // namespace

size_t scratch_bytes(Card& /*card*/, const Reduce& reduce) {
  constexpr int64_t kShareBytes = 48;
  const Teams teams = teams_for(reduce);
  return teams.parts > 1 ? teams.rows * teams.parts * kShareBytes : 0;
}

void execute(const Job& job, const Reduce& reduce) {
  Loop<1> offsets = reduce.elements;
  offsets.data[0] = nullptr;
  Launch launch(job, "reduce", variant_for(reduce.operand_dtype()), reduce.op, reduce.result_dtype, reduce.dtype);
  launch.loop(reduce.results, {item_size(reduce.dtype), item_size(reduce.result_dtype)})
      .loop(offsets, {item_size(reduce.dtype)})
      .add(reduce.result_dtype, reduce.dtype, reduce.operand_dtype(), job.resources.scratch.data());
  const Teams teams = teams_for(reduce);
  teams.run(Launch(launch).add(false));
  if (teams.parts == 1) return;
  Teams merge(teams.rows, teams.parts, false);
  merge.parts = 1;
  merge.span = teams.parts;
  merge.run(launch.add(true));
}

}  // namespace devmat::vulkan
