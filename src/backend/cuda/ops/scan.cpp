#include "backend/cuda/ops/teams.hpp"

namespace devmat::cuda {
namespace {

Teams scan_teams(Card& card, const Scan& scan) {
  return plan_teams(card, scan.lines.size(), scan.length, kGroup, scan.runs_across_lines());
}

}  // namespace

size_t scratch_bytes(Card& card, const Scan& scan) {
  const Teams teams = scan_teams(card, scan);
  return teams.parts > 1 ? teams.rows * teams.parts * sizeof(double) : 0;
}

void execute(CudaStream& stream, const Scan& scan) {
  const char* kernel = is_float(scan.dtype) ? "scan_floats" : "scan_integers";
  const Teams teams = scan_teams(stream.card(), scan);
  const int64_t span = divide_up(scan.length, int64_t{teams.parts} * kGroup) * kGroup;  // spans stay aligned
  void* totals = teams.parts > 1 ? stream.scratch().data() : nullptr;
  if (teams.parts > 1) launch_teams(stream, kernel, ScanLaunch{scan, teams, span, totals, true});
  launch_teams(stream, kernel, ScanLaunch{scan, teams, span, totals, false});
}

}  // namespace devmat::cuda
