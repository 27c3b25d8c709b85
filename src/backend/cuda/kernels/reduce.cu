#include "backend/cuda/kernels/teams.cuh"
#include "core/partial.hpp"

namespace devmat::cuda {
namespace {

template <Fold kFold, class T>
DEVMAT_DEVICE T fold_group(const Vector<T, kGroup>& x, int count, T scale = 1) {
  T folded = fold_term<kFold>(x.values[0] * scale);
  DEVMAT_UNROLL
  for (int i = 1; i < kGroup; ++i) {
    if (i < count) folded = fold_pair<kFold>(folded, fold_term<kFold>(x.values[i] * scale));
  }
  return folded;
}

template <class T>
DEVMAT_DEVICE void add_group(const Reduce& reduce, Partial<T>& partial, int64_t offset, const Group<1>& group) {
  Place place = place_of(reduce.elements, group, 0);
  place.offset += offset;
  // Integers are averaged as float64, and unsigned ones summed as uint64.
  const auto x = load_group < T, std::is_same_v<T, float> ? Also::kNone : Also::kIntegers > (place, reduce.dtype);
  const T folded =
      visit_fold(fold_of(reduce.op), [&](auto which) { return fold_group<decltype(which)::value>(x, group.count); });
  const auto find = [&](T extreme) {
    int at = 0;
    DEVMAT_UNROLL
    for (int i = kGroup - 1; i >= 0; --i) at = Partial<T>::matches(x.values[i], extreme) ? i : at;
    return at;
  };
  partial.add(
      reduce.op, folded, group.first, [&](T scale) { return fold_group<Fold::kSquares>(x, group.count, scale); }, find);
}

template <class T>
DEVMAT_DEVICE void reduce_rows(const ReduceLaunch& launch, Partial<T>* shared) {
  const Reduce& reduce = launch.reduce;
  const Teams& teams = launch.teams;
  auto* partials = static_cast<Partial<T>*>(launch.partials);
  const auto merge = [&](Partial<T>& into, const Partial<T>& other) { into.merge(reduce.op, other); };
  const int64_t blocks = teams.blocks();
  for (int64_t block = blockIdx.x; block < blocks; block += gridDim.x) {
    const Member member(teams, block);
    auto partial = Partial<T>::none();
    int64_t at[2] = {};
    if (member.row < teams.rows) {
      reduce.results.locate(member.row, at);
      for (int part = member.rank; part < launch.merged_parts; part += teams.size) {
        merge(partial, partials[member.row * launch.merged_parts + part]);
      }
      if (launch.merged_parts == 0) {
        member.for_each_group(teams, reduce.elements,
                              [&](const Group<1>& group) { add_group(reduce, partial, at[0], group); });
      }
    }
    partial = member.merge_team(teams, partial, shared, merge);
    if (member.row >= teams.rows || member.rank != 0) continue;
    if (teams.parts == 1) {
      partial.store(reduce, at[1]);
    } else {
      partials[member.row * teams.parts + member.part] = partial;
    }
  }
}

}  // namespace

#define DEVMAT_X(T, name)                                                 \
  DEVMAT_KERNEL(reduce_##name, kOperationThreads, ReduceLaunch, launch) { \
    DEVMAT_SHARED(shared, Partial<T>[kOperationThreads]);                 \
    reduce_rows<T>(launch, shared);                                       \
  }
DEVMAT_WORK_TYPES(DEVMAT_X)
#undef DEVMAT_X

}  // namespace devmat::cuda
