#include "backend/cuda/kernels/groups.cuh"
#include "core/commands/top_k.hpp"

namespace devmat::cuda {
namespace {

// The candidates that a block holds: those that it keeps, and room for one more group from each thread.
struct Shortlist {
  static constexpr int kStep = kOperationThreads * kGroup;
  static constexpr int kRoom = SelectLaunch::kMostKept + kStep;
  static_assert((kRoom & (kRoom - 1)) == 0, "the sort pads to a power of 2");

  Candidate candidates[kRoom];
  int32_t count;
};

// A bitonic sort by the whole block.
DEVMAT_DEVICE void sort_candidates(Candidate* candidates, int count) {
  const int thread = static_cast<int>(threadIdx.x);
  const int threads = static_cast<int>(blockDim.x);
  int padded = 1;
  while (padded < count) padded *= 2;
  for (int i = count + thread; i < padded; i += threads) candidates[i] = Candidate::none();
  block_barrier();
  for (int run = 2; run <= padded; run *= 2) {
    for (int apart = run / 2; apart > 0; apart /= 2) {
      for (int pair = thread; pair < padded / 2; pair += threads) {
        const int low = 2 * pair - (pair & (apart - 1));
        const Candidate a = candidates[low];
        const Candidate b = candidates[low + apart];
        if (b.precedes(a) == ((low & run) == 0)) {
          candidates[low] = b;
          candidates[low + apart] = a;
        }
      }
      block_barrier();
    }
  }
}

DEVMAT_DEVICE void load_candidates(const SelectLaunch& launch, int64_t row, int64_t offset, int64_t first, int count,
                                   Candidate (&group)[kGroup]) {
  if (launch.from != nullptr) {
    DEVMAT_UNROLL
    for (int i = 0; i < kGroup; ++i) group[i] = launch.from[row * launch.length + first + (i < count ? i : 0)];
    return;
  }
  visit_work_type(launch.top.dtype, [&](auto work) {
    const auto x = load_group<decltype(work)>({launch.top.rows.data[2], offset + first, 1, count}, launch.top.dtype);
    DEVMAT_UNROLL
    for (int i = 0; i < kGroup; ++i) group[i] = {rank_key(x.values[i], launch.top.smallest), first + i};
  });
}

// How many of a sorted run precede the candidate.
DEVMAT_DEVICE int64_t count_preceding(const Candidate* run, int64_t size, const Candidate& candidate) {
  int64_t low = 0;
  while (low < size) {
    const int64_t middle = (low + size) / 2;
    if (run[middle].precedes(candidate)) {
      low = middle + 1;
    } else {
      size = middle;
    }
  }
  return low;
}

}  // namespace

// After a first sort, only what beats the last kept candidate joins the list, so later sorts are rare and short.
DEVMAT_RESIDENT_KERNEL(top_k_select, kOperationThreads, 4, SelectLaunch, launch) {
  DEVMAT_SHARED(list, Shortlist);
  const int thread = static_cast<int>(threadIdx.x);
  const int threads = static_cast<int>(blockDim.x);
  const int64_t blocks = launch.top.rows.size() * launch.parts;
  for (int64_t block = blockIdx.x; block < blocks; block += gridDim.x) {
    const int64_t row = block / launch.parts;
    const int64_t part = block - row * launch.parts;
    const int64_t end = (part + 1) * launch.span < launch.length ? (part + 1) * launch.span : launch.length;
    int64_t at[3];
    launch.top.rows.locate(row, at);
    Candidate bar = Candidate::none();
    int held = 0;
    if (thread == 0) list.count = 0;
    block_barrier();
    for (int64_t start = part * launch.span; start < end; start += threads * kGroup) {
      const int64_t first = start + thread * kGroup;
      if (first < end) {
        const int count = end - first < kGroup ? static_cast<int>(end - first) : kGroup;
        Candidate group[kGroup];
        load_candidates(launch, row, at[2], first, count, group);
        DEVMAT_UNROLL
        for (int i = 0; i < kGroup; ++i) {
          if (i < count && group[i].precedes(bar)) list.candidates[atomic_add(&list.count, 1)] = group[i];
        }
      }
      block_barrier();
      held = list.count;
      block_barrier();
      const bool has_bar = bar.index != INT64_MAX;
      if (start + threads * kGroup < end && held <= (has_bar ? SelectLaunch::kMostKept : launch.kept)) continue;
      sort_candidates(list.candidates, held);
      if (held >= launch.kept) {
        held = launch.kept;
        bar = list.candidates[held - 1];
      }
      if (thread == 0) list.count = held;
      block_barrier();
    }
    for (int place = thread; place < held; place += threads) {
      if (launch.to == nullptr) {
        store_ranked(launch.top, at, place, list.candidates[place].index);
      } else {
        launch.to[row * launch.pitch + part * launch.kept + place] = list.candidates[place];
      }
    }
    block_barrier();
  }
}

// A candidate's new place is its old one, plus the number that precede it in the other run.
DEVMAT_KERNEL(top_k_merge, kOperationThreads, MergeLaunch, launch) {
  const TopK& top = launch.top;
  const int64_t size = top.rows.size() * top.length;
  for (int64_t i = thread_index(); i < size; i += thread_count()) {
    const int64_t row = i / top.length;
    const int64_t column = i - row * top.length;
    const int64_t own_place = column & (launch.run - 1);
    if (own_place >= top.k) continue;
    const int64_t other = (column - own_place) ^ launch.run;
    const int64_t most = launch.run < top.k ? launch.run : top.k;
    const int64_t other_size = top.length - other < most ? top.length - other : most;
    const Candidate candidate = launch.from[i];
    const int64_t place =
        own_place + (other_size > 0 ? count_preceding(launch.from + (i - column + other), other_size, candidate) : 0);
    if (place >= top.k) continue;
    if (launch.to != nullptr) {
      launch.to[i - (column & (2 * launch.run - 1)) + place] = candidate;
    } else {
      int64_t at[3];
      top.rows.locate(row, at);
      store_ranked(top, at, place, candidate.index);
    }
  }
}

}  // namespace devmat::cuda
