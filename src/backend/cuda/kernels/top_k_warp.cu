// The best few of a span, by one warp that keeps them in its lanes and sorts nothing.
#include "backend/cuda/kernels/batch.cuh"
#include "backend/cuda/kernels/operations.hpp"
#include "core/commands/top_k.hpp"
#include "core/math/convert.hpp"

namespace devmat::cuda {
namespace {

DEVMAT_DEVICE Candidate candidate_from(const Candidate& own, int lane) {
  return {shuffle_from(own.key, lane), shuffle_from(own.index, lane)};
}

// The best `size` candidates so far, in order: lane i has number i.
struct LaneList {
  int size;
  int lane = static_cast<int>(threadIdx.x) % kWarpSize;
  Candidate own = Candidate::none();
  Candidate last = Candidate::none();

  // Takes in each lane's candidate, one after another.
  DEVMAT_DEVICE void insert(Candidate offered) {
    for (uint32_t lanes = ballot(offered.precedes(last)); lanes != 0; lanes = ballot(offered.precedes(last))) {
      const int source = lowest_bit(lanes);
      const Candidate next = candidate_from(offered, source);
      const Candidate above = candidate_from(own, lane > 0 ? lane - 1 : 0);
      if (next.precedes(own)) own = lane > 0 && next.precedes(above) ? above : next;
      last = candidate_from(own, size - 1);
      if (lane == source) offered = Candidate::none();
    }
  }
};

// The kth largest of the lanes' keys.
template <class Key>
DEVMAT_DEVICE Key kth_largest(Key own, int k) {
  int larger = 0;
  DEVMAT_UNROLL_BY_4
  for (int lane = 0; lane < kWarpSize; ++lane) larger += shuffle_from(own, lane) > own ? 1 : 0;
  Key least = larger < k ? own : ~Key{0};
  for (int mask = kWarpSize / 2; mask > 0; mask /= 2) {
    const Key other = shuffle_xor(least, mask);
    least = other < least ? other : least;
  }
  return least;
}

template <class Stored>
DEVMAT_DEVICE void select_in_warp(const Stored* span, int64_t first, int64_t length, bool smallest, LaneList& list) {
  constexpr int kSize = top_k_batch(sizeof(Stored));
  using Share = Batch<Stored, kSize>;
  // The keys of a narrow float differ only in their low half.
  using Key = std::conditional_t<std::is_same_v<Work<Stored>, float>, uint32_t, uint64_t>;
  const bool vectors = Share::takes_vectors(span, 1, length);
  for (int64_t chunk = 0; chunk < Share::chunks(length, kWarpSize); ++chunk) {
    const Share share(length, chunk, list.lane, kWarpSize, vectors);
    typename Share::Value x[kSize];
    share.load(span, 1, 0, x);
    Key keys[kSize];
    Key most = 0;
    DEVMAT_UNROLL
    for (int i = 0; i < kSize; ++i) {
      keys[i] = share.has(i) ? static_cast<Key>(rank_key(static_cast<Work<Stored>>(x[i]), smallest)) : 0;
      most = keys[i] > most ? keys[i] : most;
    }
    // A tie with an earlier chunk loses. The first chunk has filled the list.
    const auto bar = static_cast<Key>(list.last.key);
    if (chunk > 0 && ballot(most > bar) == 0) continue;

    // That many lanes each have an element this good, so no lesser one can stay. Few are left.
    const Key bound = kth_largest(most, list.size);
    const Key least = bound > bar ? bound : bar;
    uint32_t slots = 0;
    DEVMAT_UNROLL
    for (int i = 0; i < kSize; ++i) slots |= keys[i] >= least ? 1U << i : 0;
    for (;; slots &= slots - 1) {
      const bool offers = slots != 0 && share.has(lowest_bit(slots));
      if (ballot(offers) == 0) break;
      Candidate offered = Candidate::none();
      if (offers) {
        const int64_t at = share.first() + share.offset(lowest_bit(slots));
        offered = {rank_key(convert<Work<Stored>>(span[at]), smallest), first + at};  // registers cannot be indexed
      }
      list.insert(offered);
    }
  }
}

template <class Stored>
DEVMAT_DEVICE void select_in_warps(const SelectLaunch& launch) {
  const TopK& top = launch.top;
  const int64_t spans = top.rows.size() * launch.parts;
  for (int64_t span = thread_index() / kWarpSize; span < spans; span += thread_count() / kWarpSize) {
    const int64_t row = launch.parts == 1 ? span : span / launch.parts;
    const int64_t part = span - row * launch.parts;
    const int64_t first = part * launch.span;
    const int64_t length = launch.length - first < launch.span ? launch.length - first : launch.span;
    int64_t at[3];
    top.rows.locate(row, at);
    LaneList list{launch.kept};
    select_in_warp(static_cast<const Stored*>(top.rows.data[2]) + at[2] + first, first, length, top.smallest, list);
    if (list.lane >= launch.kept || list.lane >= length) continue;
    if (launch.to == nullptr) {
      store_ranked(top, at, list.lane, list.own.index);
    } else {
      launch.to[row * launch.pitch + part * launch.kept + list.lane] = list.own;
    }
  }
}

}  // namespace

#define DEVMAT_X(id, T, name, ...) \
  DEVMAT_RESIDENT_KERNEL(top_k_warp_##name, kOperationThreads, 2, SelectLaunch, launch) { select_in_warps<T>(launch); }
DEVMAT_WARP_TOP_K_DTYPES(DEVMAT_X)
#undef DEVMAT_X

}  // namespace devmat::cuda
