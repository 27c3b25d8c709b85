// A few rows times a matrix, for machines without cuBLAS. Each element of B is read once.
#include "backend/cuda/kernels/gemm_finish.cuh"
#include "backend/cuda/kernels/teams.cuh"

namespace devmat::cuda {
namespace {

template <class T>
struct ColumnSums {
  T rows[kMostGemvRows];
};

template <class In>
DEVMAT_DEVICE void add_products(const GemvLaunch& launch, const Member& member, const In* a, const In* b,
                                ColumnSums<Compute<In>>& sums) {
  constexpr int kSize = gemv_batch(sizeof(In));
  using Share = Batch<In, kSize>;
  const Gemm& gemm = launch.gemm;
  const bool vectors = Share::takes_vectors(b, gemm.b.row_stride, gemm.k) &&
                       Share::takes_vectors(a, gemm.a.column_stride, gemm.k) &&
                       (gemm.m == 1 || gemm.a.row_stride % Share::kWidth == 0);
  const int64_t chunks = Share::chunks(gemm.k, launch.teams.size);
  for (int64_t chunk = member.part; chunk < chunks; chunk += launch.teams.parts) {
    const Share share(gemm.k, chunk, member.rank, launch.teams.size, vectors);
    Compute<In> column[kSize];
    share.load(b, gemm.b.row_stride, 0, column);
    DEVMAT_NO_UNROLL
    for (int r = 0; r < gemm.m; ++r) {
      Compute<In> row[kSize];
      share.load(a + r * gemm.a.row_stride, gemm.a.column_stride, 0, row);
      Compute<In> sum = 0;
      DEVMAT_UNROLL
      for (int i = 0; i < kSize; ++i) sum += row[i] * column[i];
      DEVMAT_UNROLL
      for (int i = 0; i < kMostGemvRows; ++i) sums.rows[i] += i == r ? sum : 0;  // registers cannot be indexed
    }
  }
}

template <class In>
DEVMAT_DEVICE void gemv_columns(const GemvLaunch& launch) {
  using Sums = ColumnSums<Compute<In>>;
  DEVMAT_SHARED(shared, Sums[kOperationThreads]);
  const Gemm& gemm = launch.gemm;
  const Teams& teams = launch.teams;
  const int64_t blocks = teams.blocks();
  for (int64_t block = blockIdx.x; block < blocks; block += gridDim.x) {
    const Member member(teams, block);
    const int64_t batch = member.row / gemm.n;
    const int64_t column = member.row - batch * gemm.n;
    Sums sums = {};
    if (member.row < teams.rows) {
      add_products(launch, member, static_cast<const In*>(gemm.a.data) + batch * gemm.a.batch_stride,
                   static_cast<const In*>(gemm.b.data) + batch * gemm.b.batch_stride + column * gemm.b.column_stride,
                   sums);
    }
    sums = member.merge_team(teams, sums, shared, [](Sums& into, const Sums& other) {
      DEVMAT_UNROLL
      for (int r = 0; r < kMostGemvRows; ++r) into.rows[r] += other.rows[r];
    });
    if (member.row >= teams.rows || member.rank != 0) continue;
    const int64_t offset =
        member.part * launch.part_stride + batch * gemm.c.batch_stride + column * gemm.c.column_stride;
    DEVMAT_NO_UNROLL
    for (int r = 0; r < gemm.m; ++r) {
      gemm_finish<In>(gemm, offset + r * gemm.c.row_stride, launch.bias_by_row ? r : column, sums.rows[0]);
      DEVMAT_UNROLL
      for (int i = 1; i < kMostGemvRows; ++i) sums.rows[i - 1] = sums.rows[i];
    }
  }
}

}  // namespace

#define DEVMAT_X(id, T, name, ...) \
  DEVMAT_KERNEL(gemv_##name, kOperationThreads, GemvLaunch, launch) { gemv_columns<T>(launch); }
DEVMAT_FLOAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X

}  // namespace devmat::cuda
