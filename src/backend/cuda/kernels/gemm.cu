// The tiled product, for machines without cuBLAS.
#include "backend/cuda/kernels/gemm_finish.cuh"

namespace devmat::cuda {
namespace {

constexpr int kGemmDepth = 8;  // how much of k is in shared memory at a time
constexpr int kGemmRun = 4;    // a thread's rows and columns come in runs that one access reads

// A slice of A, or of B transposed, in shared memory. The padding spreads stores along k over the banks.
template <class T, int kSize>
using GemmPanel = Vector<T, kGemmRun>[kGemmDepth][kSize / kGemmRun + 1];

// One thread's share of moving an operand's slices to shared memory. It holds the next slice in registers while the
// current one is multiplied. Neighbouring threads read along whichever direction is denser.
template <class In, int kSize, int kThreads>
class GemmLoader {
 public:
  DEVMAT_DEVICE GemmLoader(const void* data, int64_t offset, int64_t extent, int64_t stride, int64_t k_stride)
      : data_(static_cast<const In*>(data)), extent_(extent), k_stride_(k_stride) {
    const int thread = static_cast<int>(threadIdx.x);
    const bool along_k = (k_stride < 0 ? -k_stride : k_stride) < (stride < 0 ? -stride : stride);
    i_ = along_k ? thread / kGemmDepth : thread % kSize;
    k_ = along_k ? thread % kGemmDepth : thread / kSize;
    i_step_ = along_k ? kThreads / kGemmDepth : 0;
    k_step_ = along_k ? 0 : kThreads / kSize;
    offset_ = offset + i_ * stride + k_ * k_stride;
    step_ = i_step_ * stride + k_step_ * k_stride;
  }

  // Reads the next slice, with zeros beyond the matrix.
  DEVMAT_DEVICE void fetch(int64_t k_left) {
    DEVMAT_UNROLL
    for (int e = 0; e < kCount; ++e) {
      const bool inside = i_ + e * i_step_ < extent_ && k_ + e * k_step_ < k_left;
      values_[e] = inside ? data_[offset_ + e * step_] : In{};
    }
    offset_ += kGemmDepth * k_stride_;
  }

  DEVMAT_DEVICE void put(GemmPanel<Compute<In>, kSize>& panel) const {
    DEVMAT_UNROLL
    for (int e = 0; e < kCount; ++e) {
      const unsigned i = i_ + e * i_step_;
      panel[k_ + e * k_step_][i / kGemmRun].values[i % kGemmRun] = static_cast<Compute<In>>(values_[e]);
    }
  }

 private:
  static constexpr int kCount = kSize * kGemmDepth / kThreads;
  const In* data_;
  int64_t extent_, k_stride_, offset_, step_;
  int i_, k_, i_step_, k_step_;
  In values_[kCount];
};

// Finishes a run of one row of C. Inlined for each of a thread's runs, the activations would be most of the kernel.
template <class In>
DEVMAT_DEVICE_NOINLINE void gemm_store(const Gemm& gemm, int64_t offset, int64_t column,
                                       Vector<Compute<In>, kGemmRun> sums) {
  DEVMAT_UNROLL
  for (int j = 0; j < kGemmRun; ++j) {
    if (column + j < gemm.n) {
      gemm_finish<In>(gemm, offset + (column + j) * gemm.c.column_stride, column + j, sums.values[j]);
    }
  }
}

template <class In, int kSize, int kPerThread>
DEVMAT_DEVICE void gemm_tiles(const GemmLaunch& launch) {
  const Gemm& gemm = launch.gemm;
  using T = Compute<In>;
  constexpr GemmTile kTile{kSize, kPerThread};
  constexpr int kSide = kSize / kPerThread;  // threads along each side of the tile
  constexpr int kRuns = kPerThread / kGemmRun;
  using Loader = GemmLoader<In, kSize, kTile.threads()>;
  DEVMAT_SHARED(a_panels, GemmPanel<T, kSize>[2]);
  DEVMAT_SHARED(b_panels, GemmPanel<T, kSize>[2]);
  const int x = static_cast<int>(threadIdx.x) % kSide;
  const int y = static_cast<int>(threadIdx.x) / kSide;

  // Slices alternate between two panels, from tile to tile too, so one barrier a slice is enough.
  int panel = 0;
  const int64_t tiles = kTile.count(gemm);
  for (int64_t job = blockIdx.x; job < tiles * launch.parts; job += gridDim.x) {
    const int64_t part = job / tiles;
    const int64_t tile = job - part * tiles;
    const int64_t first = part * launch.span;
    const int64_t depth = gemm.k - first < launch.span ? gemm.k - first : launch.span;
    const int64_t column = tile % kTile.across(gemm.n) * kSize;
    const int64_t row = tile / kTile.across(gemm.n) % kTile.across(gemm.m) * kSize;
    const int64_t batch = tile / kTile.across(gemm.n) / kTile.across(gemm.m);
    Loader a(gemm.a.data, batch * gemm.a.batch_stride + row * gemm.a.row_stride + first * gemm.a.column_stride,
             gemm.m - row, gemm.a.row_stride, gemm.a.column_stride);
    Loader b(gemm.b.data, batch * gemm.b.batch_stride + column * gemm.b.column_stride + first * gemm.b.row_stride,
             gemm.n - column, gemm.b.column_stride, gemm.b.row_stride);
    const bool has_output = row + y * kGemmRun < gemm.m && column + x * kGemmRun < gemm.n;

    Vector<T, kGemmRun> sums[kPerThread][kRuns] = {};
    a.fetch(depth);
    b.fetch(depth);
    for (int64_t k_left = depth; k_left > 0; k_left -= kGemmDepth, panel ^= 1) {
      a.put(a_panels[panel]);
      b.put(b_panels[panel]);
      block_barrier();
      a.fetch(k_left - kGemmDepth);
      b.fetch(k_left - kGemmDepth);
      if (!has_output) continue;
      DEVMAT_UNROLL
      for (int k = 0; k < kGemmDepth; ++k) {
        Vector<T, kGemmRun> a_runs[kRuns];
        Vector<T, kGemmRun> b_runs[kRuns];
        DEVMAT_UNROLL
        for (int run = 0; run < kRuns; ++run) {
          a_runs[run] = a_panels[panel][k][y + run * kSide];
          b_runs[run] = b_panels[panel][k][x + run * kSide];
        }
        DEVMAT_UNROLL
        for (int i = 0; i < kPerThread; ++i) {
          DEVMAT_UNROLL
          for (int j = 0; j < kPerThread; ++j) {
            sums[i][j / kGemmRun].values[j % kGemmRun] +=
                a_runs[i / kGemmRun].values[i % kGemmRun] * b_runs[j / kGemmRun].values[j % kGemmRun];
          }
        }
      }
    }

    DEVMAT_UNROLL
    for (int i = 0; i < kPerThread; ++i) {
      const int64_t r = row + (y + i / kGemmRun * kSide) * kGemmRun + i % kGemmRun;
      if (r >= gemm.m) continue;
      const int64_t offset = part * launch.part_stride + batch * gemm.c.batch_stride + r * gemm.c.row_stride;
      DEVMAT_UNROLL
      for (int run = 0; run < kRuns; ++run) {
        gemm_store<In>(gemm, offset, column + (x + run * kSide) * kGemmRun, sums[i][run]);
      }
    }
  }
}

}  // namespace

#define DEVMAT_GEMM_KERNEL(name, T, tile) \
  DEVMAT_KERNEL(name, tile.threads(), GemmLaunch, launch) { gemm_tiles<T, tile.size, tile.per_thread>(launch); }
#define DEVMAT_X(id, T, name, ...)                         \
  DEVMAT_GEMM_KERNEL(gemm_large_##name, T, kLargeGemmTile) \
  DEVMAT_GEMM_KERNEL(gemm_small_##name, T, kSmallGemmTile)
DEVMAT_FLOAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
#undef DEVMAT_GEMM_KERNEL

}  // namespace devmat::cuda
