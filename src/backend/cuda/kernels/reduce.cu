#include "backend/cuda/kernels/teams.cuh"
#include "core/math/accumulator.hpp"
#include "core/math/moments.hpp"
#include "core/math/running_product.hpp"

namespace devmat::cuda {
namespace {

template <Fold kFold, class T, int kSize>
DEVMAT_DEVICE T fold_values(const T (&x)[kSize], int count, T scale = 1) {
  T folded = fold_term<kFold>(x[0] * scale);
  DEVMAT_UNROLL
  for (int i = 1; i < kSize; ++i) {
    if (i < count) folded = fold_pair<kFold>(folded, fold_term<kFold>(x[i] * scale));
  }
  return folded;
}

// Takes in `count` values, of which number i has the index first + offset(i).
template <class T, int kSize, class Offset>
DEVMAT_DEVICE void add_values(ReduceOp op, Accumulator<T>& accumulator, const T (&x)[kSize], int count, int64_t first,
                              const Offset& offset) {
  const T folded = visit_fold(fold_of(op), [&](auto which) { return fold_values<decltype(which)::value>(x, count); });
  const auto find = [&](T extreme) {
    int at = 0;
    DEVMAT_UNROLL
    for (int i = kSize - 1; i >= 0; --i) at = Accumulator<T>::matches(x[i], extreme) ? i : at;
    return offset(at);
  };
  accumulator.add(
      op, folded, first, [&](T scale) { return fold_values<Fold::kSquares>(x, count, scale); }, find);
}

template <class T>
DEVMAT_DEVICE void add_group(ReduceOp op, Accumulator<T>& accumulator, const T (&x)[kGroup], const Group<1>& group) {
  add_values(op, accumulator, x, group.count, group.first, [](int i) { return i; });
}

template <class T>
DEVMAT_DEVICE void add_group(ReduceOp op, Moments& moments, const T (&x)[kGroup], const Group<1>& group) {
  T distances[kGroup];  // 0 for the padding, which repeats the first
  DEVMAT_UNROLL
  for (int i = 0; i < kGroup; ++i) distances[i] = x[i] - x[0];
  moments.merge(op, Moments::of_block(x[0], fold_values<Fold::kSum>(distances, kGroup),
                                      fold_values<Fold::kSquares>(distances, kGroup), group.count));
}

template <class T>
DEVMAT_DEVICE void add_group(ReduceOp /*op*/, RunningProduct<T>& product, const T (&x)[kGroup], const Group<1>& group) {
  DEVMAT_UNROLL
  for (int i = 0; i < kGroup; ++i) {
    if (i < group.count) product.multiply(x[i]);
  }
}

// Any dtype and any layout, or the parts that an earlier launch has left.
template <class T, class State>
DEVMAT_DEVICE void add_groups(const ReduceLaunch& launch, const Member& member, int64_t offset, State& accumulator) {
  const Reduce& reduce = launch.reduce;
  if (launch.merged_parts > 0) {
    const auto* parts = static_cast<const State*>(launch.accumulators) + member.row * launch.merged_parts;
    DEVMAT_NO_UNROLL
    for (int part = member.rank; part < launch.merged_parts; part += launch.teams.size) {
      accumulator.merge(reduce.op, parts[part]);
    }
    return;
  }
  member.for_each_group(launch.teams, reduce.elements, [&](const Group<1>& group) {
    Place place = place_of(reduce.elements, group, 0);
    place.offset += offset;
    // Integers are averaged as float64, and unsigned ones summed as uint64.
    constexpr Also kAlso = std::is_same_v<T, float> ? Also::kNone : Also::kIntegers;
    const auto x = load_group<T, kAlso>(place, reduce.dtype);
    add_group(reduce.op, accumulator, x.values, group);
  });
}

// Floats that lie at one stride.
template <class Stored, class T>
DEVMAT_DEVICE void add_batches(const ReduceLaunch& launch, const Member& member, int64_t offset,
                               Accumulator<T>& accumulator) {
  constexpr int kSize = reduce_batch(sizeof(Stored));
  using Share = Batch<Stored, kSize>;
  const Reduce& reduce = launch.reduce;
  const Stored* row = static_cast<const Stored*>(reduce.elements.data[0]) + offset;
  const int64_t length = reduce.elements.shape[0];
  const int64_t stride = reduce.elements.strides[0][0];
  const bool vectors = Share::takes_vectors(row, stride, length);
  const Fold fold = fold_of(reduce.op);
  const T neutral = fold == Fold::kMin ? T(INFINITY) : fold == Fold::kMax ? -T(INFINITY) : 0;
  const int64_t chunks = Share::chunks(length, launch.teams.size);
  for (int64_t chunk = member.part; chunk < chunks; chunk += launch.teams.parts) {
    const Share share(length, chunk, member.rank, launch.teams.size, vectors);
    if (!share.has(0)) break;
    T x[kSize];
    share.load(row, stride, neutral, x);
    add_values(reduce.op, accumulator, x, kSize, share.first(), [&](int slot) { return share.offset(slot); });
  }
}

// add(launch, member, the row's offset, accumulator) takes in a thread's share of a row.
template <class State, class Add>
DEVMAT_DEVICE void reduce_rows(const ReduceLaunch& launch, const Add& add) {
  DEVMAT_SHARED(shared, State[kOperationThreads]);
  const Reduce& reduce = launch.reduce;
  const Teams& teams = launch.teams;
  const auto merge = [&](State& into, const State& other) { into.merge(reduce.op, other); };
  const int64_t blocks = teams.blocks();
  for (int64_t block = blockIdx.x; block < blocks; block += gridDim.x) {
    const Member member(teams, block);
    auto accumulator = State::none();
    int64_t at[2] = {};
    if (member.row < teams.rows) {
      reduce.results.locate(member.row, at);
      add(launch, member, at[0], accumulator);
    }
    accumulator = member.merge_team(teams, accumulator, shared, merge);
    if (member.row >= teams.rows || member.rank != 0) continue;
    if (teams.parts == 1) {
      accumulator.store(reduce, at[1]);
    } else {
      static_cast<State*>(launch.accumulators)[member.row * teams.parts + member.part] = accumulator;
    }
  }
}

}  // namespace

#define DEVMAT_REDUCE_KERNEL(name, T, State)                                  \
  DEVMAT_RESIDENT_KERNEL(name, kOperationThreads, 2, ReduceLaunch, launch) {  \
    reduce_rows<State>(launch, [](auto&&... all) { add_groups<T>(all...); }); \
  }
#define DEVMAT_X(T, name)                                \
  DEVMAT_REDUCE_KERNEL(reduce_##name, T, Accumulator<T>) \
  DEVMAT_REDUCE_KERNEL(product_##name, T, RunningProduct<T>)
DEVMAT_WORK_TYPES(DEVMAT_X)
#undef DEVMAT_X
DEVMAT_REDUCE_KERNEL(variance_float32, float, Moments)
DEVMAT_REDUCE_KERNEL(variance_float64, double, Moments)
#undef DEVMAT_REDUCE_KERNEL

#define DEVMAT_X(id, T, name, ...)                                                               \
  DEVMAT_RESIDENT_KERNEL(reduce_lines_##name, kOperationThreads, 3, ReduceLaunch, launch) {      \
    reduce_rows<Accumulator<Compute<T>>>(launch, [](auto&&... all) { add_batches<T>(all...); }); \
  }
DEVMAT_FLOAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X

}  // namespace devmat::cuda
