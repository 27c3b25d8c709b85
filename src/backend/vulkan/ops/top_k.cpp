#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {
namespace {

constexpr int64_t kFirstRun = 32;

// How many candidates a row has room for, once each of its runs stands for `run` elements.
int64_t pitch_at(const TopK& top, int64_t run) { return divide_up(top.length, run) * std::min(run, top.k); }

// Of one of the two arrays that the passes take in turn.
int64_t candidates_bytes(const TopK& top) {
  int64_t pitch = 0;
  for (int64_t run = kFirstRun; run < top.length; run *= 2) pitch = std::max(pitch, pitch_at(top, run));
  return top.rows.size() * pitch * int64_t{sizeof(Candidate)};
}

}  // namespace

size_t scratch_bytes(Card& /*card*/, const TopK& top) { return 2 * candidates_bytes(top); }

void execute(const Job& job, const TopK& top) {
  std::byte* to = job.resources.scratch.data();
  std::byte* from = to + candidates_bytes(top);
  const int32_t size = item_size(top.dtype);
  for (int64_t run = kFirstRun;; run *= 2, std::swap(from, to)) {
    const bool merges = run > kFirstRun;
    const bool last = run >= top.length;
    const int64_t items = merges ? pitch_at(top, run / 2) : divide_up(top.length, run) * run;
    Launch(job, "top_k", variant_for(top.dtype), top.dtype, merges)
        .loop(top.rows, {size, sizeof(int64_t), size})
        .add(top.dtype, top.smallest, top.length, top.k, top.value_stride * size, top.index_stride * 8, run / 2)
        .add(from, items, last ? nullptr : to, pitch_at(top, run))
        .run_each(top.rows.size() * items, 64);
    if (last) return;
  }
}

}  // namespace devmat::vulkan
