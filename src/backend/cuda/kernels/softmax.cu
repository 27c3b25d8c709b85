#include "backend/cuda/kernels/teams.cuh"
#include "core/partial.hpp"

namespace devmat::cuda {
namespace {

template <class T>
DEVMAT_DEVICE Exponentials<T> measure_group(const Vector<T, kGroup>& x, int count) {
  Exponentials<T> measure{x.values[0], 0};
  DEVMAT_UNROLL
  for (const T value : x.values) measure.largest = value > measure.largest ? value : measure.largest;
  DEVMAT_UNROLL
  for (int i = 0; i < kGroup; ++i) {
    if (i < count) measure.sum += LibraryMath::exp(x.values[i] - Exponentials<T>::shift(measure.largest));
  }
  return measure;
}

// Two passes over a row; the second mostly finds it in the cache.
template <class T>
DEVMAT_DEVICE void softmax_rows(const SoftmaxLaunch& launch, Exponentials<T>* shared) {
  const Softmax& softmax = launch.softmax;
  const Teams& teams = launch.teams;
  auto* measures = static_cast<Exponentials<T>*>(launch.measures);
  const Loop<1> elements{1, {softmax.length}, {}, {{1}}};
  const int64_t blocks = teams.blocks();
  for (int64_t block = blockIdx.x; block < blocks; block += gridDim.x) {
    const Member member(teams, block);
    const bool has_row = member.row < teams.rows;
    int64_t at[2] = {};
    if (has_row) softmax.rows.locate(member.row, at);
    const auto place = [&](int operand, const Group<1>& group) {
      return Place{softmax.rows.data[operand], at[operand] + group.first, 1, group.count};
    };

    auto row = Exponentials<T>::none();
    if (has_row && (teams.parts == 1 || launch.measuring)) {
      member.for_each_group(teams, elements, [&](const Group<1>& group) {
        row.merge(measure_group(load_group<T>(place(1, group), softmax.dtype), group.count));
      });
    } else if (has_row) {
      for (int part = member.rank; part < teams.parts; part += teams.size)
        row.merge(measures[member.row * teams.parts + part]);
    }
    row = member.merge_team(teams, row, shared,
                            [](Exponentials<T>& into, const Exponentials<T>& other) { into.merge(other); });
    if (!has_row) continue;
    if (launch.measuring) {
      if (member.rank == 0) measures[member.row * teams.parts + member.part] = row;
      continue;
    }

    const T normaliser = row.normaliser(softmax.log);
    member.for_each_group(teams, elements, [&](const Group<1>& group) {
      auto x = load_group<T>(place(1, group), softmax.dtype);
      DEVMAT_UNROLL
      for (T& value : x.values) {
        value = softmax.log ? value - row.largest - normaliser : LibraryMath::exp(value - row.largest) * normaliser;
      }
      store_group(place(0, group), softmax.dtype, x);
    });
  }
}

}  // namespace

#define DEVMAT_X(T, name)                                                   \
  DEVMAT_KERNEL(softmax_##name, kOperationThreads, SoftmaxLaunch, launch) { \
    DEVMAT_SHARED(shared, Exponentials<T>[kOperationThreads]);              \
    softmax_rows<T>(launch, shared);                                        \
  }
DEVMAT_FLOAT_WORK_TYPES(DEVMAT_X)
#undef DEVMAT_X

}  // namespace devmat::cuda
