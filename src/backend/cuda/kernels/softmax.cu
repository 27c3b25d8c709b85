#include "backend/cuda/kernels/teams.cuh"
#include "core/math/accumulator.hpp"
#include "core/math/exponentials.hpp"

namespace devmat::cuda {
namespace {

// Unless `keep`, each x becomes exp(x - the shift of the result's largest).
template <class T, int kSize>
DEVMAT_DEVICE Exponentials<T> measure(T (&x)[kSize], bool keep) {
  auto result = Exponentials<T>::none();
  DEVMAT_UNROLL
  for (const T value : x) result.largest = value > result.largest ? value : result.largest;
  const T shift = Exponentials<T>::shift(result.largest);
  DEVMAT_UNROLL
  for (T& value : x) {
    const T term = LibraryMath::exp(value - shift);
    result.sum += term;
    value = keep ? value : term;
  }
  return result;
}

// A row of one chunk stays in the team's registers, and is read once. A longer one is read again, mostly from the
// cache.
template <class Stored>
DEVMAT_DEVICE void softmax_rows(const SoftmaxLaunch& launch) {
  using T = Compute<Stored>;
  constexpr int kSize = softmax_batch(sizeof(Stored));
  using Share = Batch<Stored, kSize>;
  DEVMAT_SHARED(shared, Exponentials<T>[kWarpSize]);
  const Softmax& softmax = launch.softmax;
  const Teams& teams = launch.teams;
  auto* measures = static_cast<Exponentials<T>*>(launch.measures);
  const int64_t chunks = Share::chunks(softmax.length, teams.size);
  const Member member(teams, launch.first_block + blockIdx.x);
  const bool has_row = member.row < teams.rows;
  int64_t at[2] = {};
  if (has_row) softmax.rows.locate(member.row, at);
  Stored* to = static_cast<Stored*>(softmax.rows.data[0]) + at[0];
  const Stored* from = static_cast<const Stored*>(softmax.rows.data[1]) + at[1];
  const bool vectors = Share::takes_vectors(from, 1, softmax.length) && Share::takes_vectors(to, 1, softmax.length);

  auto row = Exponentials<T>::none();
  const auto merge_row = [&] {
    row = merge_neighbours(row, teams.size, shared,
                           [](Exponentials<T>& into, const Exponentials<T>& other) { into.merge(other); });
  };
  if (chunks > 1) {
    if (has_row && (teams.parts == 1 || launch.measuring)) {
      for (int64_t chunk = member.part; chunk < chunks; chunk += teams.parts) {
        T x[kSize];
        Share(softmax.length, chunk, member.rank, teams.size, vectors).load(from, 1, -T(INFINITY), x);
        row.merge(measure(x, true));
      }
    } else if (has_row) {
      DEVMAT_NO_UNROLL
      for (int part = member.rank; part < teams.parts; part += teams.size) {
        row.merge(measures[member.row * teams.parts + part]);
      }
    }
    merge_row();
    if (launch.measuring) {
      if (has_row && member.rank == 0) measures[member.row * teams.parts + member.part] = row;
      return;
    }
  }
  for (int64_t chunk = member.part; chunk < chunks; chunk += teams.parts) {
    const Share share(has_row ? softmax.length : 0, chunk, member.rank, teams.size, vectors);
    T x[kSize];
    share.load(from, 1, -T(INFINITY), x);
    const Exponentials<T> own = measure(x, softmax.log);
    if (chunks == 1) {
      row = own;
      merge_row();
    }
    const T normaliser = row.normaliser(softmax.log);
    const T factor = LibraryMath::exp(own.largest - row.largest) * normaliser;
    DEVMAT_UNROLL
    for (T& value : x) value = softmax.log ? value - row.largest - normaliser : value * factor;
    share.store(to, x);
  }
}

}  // namespace

#define DEVMAT_X(id, T, name, ...) \
  DEVMAT_RESIDENT_KERNEL(softmax_##name, kMostSoftmaxThreads, 1, SoftmaxLaunch, launch) { softmax_rows<T>(launch); }
DEVMAT_FLOAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X

}  // namespace devmat::cuda
