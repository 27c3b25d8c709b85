#include <utility>

#include "backend/cuda/ops/launch.hpp"
#include "core/shape.hpp"

namespace devmat::cuda {
namespace {

constexpr int64_t kLanes = 32;

// Null if a block must do it.
const char* warp_kernel(const TopK& top) {
  if (top.k > SelectLaunch::kMostKeptByWarp) return nullptr;
  switch (top.dtype) {
#define DEVMAT_X(id, T, name, ...) \
  case DType::id: return "top_k_warp_" #name;
    DEVMAT_WARP_TOP_K_DTYPES(DEVMAT_X)
#undef DEVMAT_X
    default: return nullptr;
  }
}

void select(CudaStream& stream, const SelectLaunch& launch) {
  const int64_t spans = launch.top.rows.size() * launch.parts;
  if (const char* kernel = launch.from == nullptr ? warp_kernel(launch.top) : nullptr) {
    return launch_over(stream, kernel, spans * kLanes, launch);
  }
  const int64_t threads = std::min<int64_t>(kOperationThreads, divide_up(launch.span, kLanes * kGroup) * kLanes);
  stream.launch("top_k_select", stream.blocks_for(spans, 1), static_cast<int>(threads), launch);
}

// Where rows are too few to fill the card, the best k of each span of a row are found first.
SelectLaunch plan_spans(Card& card, const TopK& top) {
  const bool by_warp = warp_kernel(top) != nullptr;
  const int64_t least_span = std::max<int64_t>(by_warp ? 2 << 10 : 8 << 10, 32 * top.k);
  const int64_t wanted = (by_warp ? 32 : 4) * card.multiprocessors() / top.rows.size();
  const int64_t most_parts = std::max<int64_t>(1, std::min(wanted, top.length / least_span));
  const int64_t span = divide_up(top.length, most_parts * kLanes) * kLanes;  // spans stay aligned
  const int64_t parts = divide_up(top.length, span);
  const int64_t found = (parts - 1) * top.k + std::min(top.k, top.length - (parts - 1) * span);
  return {top, nullptr, nullptr, top.length, span, parts, found, static_cast<int32_t>(top.k)};
}

void select_few(CudaStream& stream, const TopK& top) {
  SelectLaunch spans = plan_spans(stream.card(), top);
  if (spans.parts == 1) return select(stream, spans);
  spans.to = reinterpret_cast<Candidate*>(stream.scratch().data());
  select(stream, spans);
  select(stream, {top, spans.to, nullptr, spans.pitch, spans.pitch, 1, 0, spans.kept});
}

// A merge sort, from runs that one block can sort.
void select_many(CudaStream& stream, const TopK& top) {
  constexpr int32_t kRun = SelectLaunch::kMostKept;
  const int64_t size = top.rows.size() * top.length;
  auto* from = reinterpret_cast<Candidate*>(stream.scratch().data());
  Candidate* to = from + size;
  select(stream, {top, nullptr, from, top.length, kRun, divide_up(top.length, kRun), top.length, kRun});
  for (int64_t run = kRun; run < top.length; run *= 2, std::swap(from, to)) {
    launch_over(stream, "top_k_merge", size, MergeLaunch{top, from, 2 * run < top.length ? to : nullptr, run});
  }
}

}  // namespace

size_t scratch_bytes(Card& card, const TopK& top) {
  if (top.k > SelectLaunch::kMostKept) {
    return checked_bytes({2, top.rows.size(), top.length, sizeof(Candidate)}, DType::kUInt8);
  }
  const SelectLaunch spans = plan_spans(card, top);
  return spans.parts > 1 ? top.rows.size() * spans.pitch * sizeof(Candidate) : 0;
}

void execute(CudaStream& stream, const TopK& top) {
  if (top.k <= SelectLaunch::kMostKept) return select_few(stream, top);
  select_many(stream, top);
}

}  // namespace devmat::cuda
