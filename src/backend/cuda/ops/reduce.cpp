#include "backend/cuda/ops/teams.hpp"
#include "core/math/accumulator.hpp"
#include "core/math/moments.hpp"

namespace devmat::cuda {
namespace {

bool has_float_lines(const Reduce& reduce) {
  return is_float(reduce.dtype) && reduce.elements.ndim == 1 && reduce.op != ReduceOp::kProd && !is_variance(reduce.op);
}

const char* general_kernel(const Reduce& reduce) {
  const DType dtype = reduce.operand_dtype();
  if (is_variance(reduce.op)) return dtype == DType::kFloat64 ? "variance_float64" : "variance_float32";
  return reduce.op == ReduceOp::kProd ? DEVMAT_KERNEL_FOR("product", dtype) : DEVMAT_KERNEL_FOR("reduce", dtype);
}

Teams teams_for(Card& card, const Reduce& reduce) {
  const int64_t rows = reduce.results.size();
  const int batch = has_float_lines(reduce) ? reduce_batch(item_size(reduce.dtype)) : kGroup;
  return plan_teams(card, rows, reduce.elements.size(), batch, rows > 1 && reduce.runs_across_results());
}

}  // namespace

size_t scratch_bytes(Card& card, const Reduce& reduce) {
  const Teams teams = teams_for(card, reduce);
  const size_t state = is_variance(reduce.op) ? sizeof(Moments) : sizeof(Accumulator<double>);
  return teams.parts > 1 ? teams.rows * teams.parts * state : 0;
}

void execute(CudaStream& stream, const Reduce& reduce) {
  const char* general = general_kernel(reduce);
  const Teams teams = teams_for(stream.card(), reduce);
  void* accumulators = stream.scratch().data();
  launch_teams(stream, has_float_lines(reduce) ? DEVMAT_FLOAT_KERNEL_FOR("reduce_lines", reduce.dtype) : general,
               ReduceLaunch{reduce, teams, accumulators, 0});
  if (teams.parts == 1) return;
  const int64_t size = std::min<int64_t>(power_of_two_from(teams.parts), kOperationThreads);
  launch_teams(stream, general,
               ReduceLaunch{reduce, {teams.rows, static_cast<int32_t>(size), 1, false}, accumulators, teams.parts});
}

}  // namespace devmat::cuda
