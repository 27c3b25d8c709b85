#include <utility>

#include "backend/cuda/operations.hpp"

namespace devmat::cuda {
namespace {

int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

void select(CudaStream& stream, const SelectLaunch& launch) {
  constexpr int64_t kLanes = 32;
  const int64_t threads = std::min<int64_t>(kOperationThreads, divide_up(launch.span, kLanes * kGroup) * kLanes);
  stream.launch("top_k_select", stream.blocks_for(launch.top.rows.size() * launch.parts, 1), static_cast<int>(threads),
                launch);
}

// Several blocks each find the best k of a span, and one then chooses among those.
void select_few(CudaStream& stream, const TopK& top) {
  constexpr int64_t kLeastSpan = 8 << 10;
  const int64_t rows = top.rows.size();
  const auto k = static_cast<int32_t>(top.k);
  const int64_t wanted = 4 * int64_t{stream.context().info().multiprocessors} / rows;
  const auto fit = static_cast<int64_t>(CudaStream::kLeastWorkspace / sizeof(Candidate)) / rows / k;
  const int64_t most_parts = std::min({wanted, fit, top.length / std::max(kLeastSpan, 32 * top.k)});
  if (most_parts <= 1) return select(stream, {top, nullptr, nullptr, top.length, top.length, 1, 0, k});
  const int64_t span = divide_up(top.length, most_parts * kGroup) * kGroup;
  const int64_t parts = divide_up(top.length, span);
  const int64_t found = (parts - 1) * k + std::min(top.k, top.length - (parts - 1) * span);
  auto* candidates = static_cast<Candidate*>(stream.workspace());
  select(stream, {top, nullptr, candidates, top.length, span, parts, found, k});
  select(stream, {top, candidates, nullptr, found, found, 1, 0, k});
}

// A merge sort, from runs that one block can sort.
void select_many(CudaStream& stream, const TopK& top) {
  constexpr int32_t kRun = SelectLaunch::kMostKept;
  const int64_t size = top.rows.size() * top.length;
  Candidate* from = top.scratch;
  Candidate* to = top.scratch + size;
  select(stream, {top, nullptr, from, top.length, kRun, divide_up(top.length, kRun), top.length, kRun});
  for (int64_t run = kRun; run < top.length; run *= 2, std::swap(from, to)) {
    launch_over(stream, "top_k_merge", size, MergeLaunch{top, from, 2 * run < top.length ? to : nullptr, run});
  }
}

}  // namespace

void execute(CudaStream& stream, const TopK& top) {
  if (top.k <= TopK::kMostWithoutScratch) return select_few(stream, top);
  select_many(stream, top);
}

}  // namespace devmat::cuda
