#include "backend/cuda/kernels/grid.cuh"
#include "backend/cuda/kernels/operations.hpp"
#include "backend/cuda/kernels/packed.hpp"
#include "core/math/blocks.hpp"

namespace devmat::cuda {
namespace {

using Float4 = Vector<float, 4>;

DEVMAT_DEVICE bool is_aligned_to_16(const void* data, int64_t stride_bytes) {
  return (reinterpret_cast<uintptr_t>(data) | static_cast<uint64_t>(stride_bytes)) % 16 == 0;
}

// Each lane decodes runs of its warp's row, so the weight is read once, and is never written out as floats.
// read(row, run, values) gives a whole run.
template <class Read>
DEVMAT_DEVICE void add_runs(const PackedGemm& p, const uint8_t* row, float (&sums)[kMostPackedRows], Read read) {
  const auto* a = static_cast<const float*>(p.a.data);
  const bool aligned = is_aligned_to_16(a, p.m > 1 ? p.a.row_stride * 4 : 0);
  for (int64_t run = threadIdx.x % kWarpSize; run < p.b.columns / kRunWeights; run += kWarpSize) {
    float weights[kRunWeights];
    read(row, run, weights);
    DEVMAT_UNROLL
    for (int i = 0; i < kMostPackedRows; ++i) {
      if (i >= p.m) break;
      const float* x = a + i * p.a.row_stride + run * kRunWeights;
      DEVMAT_UNROLL
      for (int l = 0; l < kRunWeights; l += 4) {
        const Float4 four =
            aligned ? *reinterpret_cast<const Float4*>(x + l) : Float4{{x[l], x[l + 1], x[l + 2], x[l + 3]}};
        DEVMAT_UNROLL
        for (int e = 0; e < 4; ++e) sums[i] += four.values[e] * weights[l + e];
      }
    }
  }
}

template <WeightFormat kFormat>
DEVMAT_DEVICE void add_row(const PackedGemm& p, const uint8_t* row, float (&sums)[kMostPackedRows]) {
  if constexpr (is_quantized(kFormat)) {
    add_runs(p, row, sums,
             [](const uint8_t* blocks, int64_t run, float* to) { dequantize_run<kFormat>(blocks, run, to); });
  } else {
    using Half = std::conditional_t<kFormat == WeightFormat::kFloat16, Float16, BFloat16>;
    int64_t done = 0;
    if (is_aligned_to_16(row, 0)) {
      done = p.b.columns / kRunWeights * kRunWeights;
      add_runs(p, row, sums, [](const uint8_t* halves, int64_t run, float* to) {
        const auto all = reinterpret_cast<const Vector<Half, kRunWeights>*>(halves)[run];
        DEVMAT_UNROLL
        for (int l = 0; l < kRunWeights; ++l) to[l] = static_cast<float>(all.values[l]);
      });
    }
    for (int64_t l = done + threadIdx.x % kWarpSize; l < p.b.columns; l += kWarpSize) {
      const auto weight = static_cast<float>(reinterpret_cast<const Half*>(row)[l]);
      DEVMAT_UNROLL
      for (int i = 0; i < kMostPackedRows; ++i) {
        if (i < p.m) sums[i] += static_cast<const float*>(p.a.data)[i * p.a.row_stride + l] * weight;
      }
    }
  }
}

template <WeightFormat kFormat>
DEVMAT_DEVICE void packed_gemv(const PackedGemm& p) {
  const int lane = static_cast<int>(threadIdx.x % kWarpSize);
  for (int64_t j = thread_index() / kWarpSize; j < p.b.rows; j += thread_count() / kWarpSize) {
    float sums[kMostPackedRows] = {};
    add_row<kFormat>(p, static_cast<const uint8_t*>(p.b.data) + j * stored_bytes(kFormat, p.b.columns), sums);
    float own = 0;  // lane i finishes row i
    DEVMAT_UNROLL
    for (int i = 0; i < kMostPackedRows; ++i) {
      if (i >= p.m) break;
      for (int mask = kWarpSize / 2; mask > 0; mask /= 2) sums[i] += shuffle_xor(sums[i], mask);
      if (lane == i) own = sums[i];
    }
    if (lane >= p.m) continue;
    float* c = static_cast<float*>(p.c.data) + lane * p.c.row_stride + j * p.c.column_stride;
    float value = static_cast<float>(p.alpha) * own;
    if (p.beta != 0) value += static_cast<float>(p.beta) * *c;
    if (p.bias != nullptr) value += static_cast<const float*>(p.bias)[j];
    *c = activate(p.activation, value);
  }
}

}  // namespace

#define DEVMAT_X(id, name, ...) \
  DEVMAT_RESIDENT_KERNEL(packed_gemv_##name, kPackedGemvThreads, 4, PackedGemm, p) { packed_gemv<WeightFormat::id>(p); }
DEVMAT_BLOCK_FORMATS(DEVMAT_X)
DEVMAT_X(kFloat16, float16)
DEVMAT_X(kBFloat16, bfloat16)
#undef DEVMAT_X

DEVMAT_KERNEL(dequantize_runs, kOperationThreads, Dequantize, job) {
  const bool aligned = is_aligned_to_16(job.to, 0);
  for (int64_t run = thread_index(); run < job.from.rows * job.from.columns / kRunWeights; run += thread_count()) {
    Vector<float, kRunWeights> all;
    visit_block_format(job.from.format, [&](auto format) {
      dequantize_run<decltype(format)::value>(static_cast<const uint8_t*>(job.from.data), run, all.values);
    });
    if (aligned) {
      reinterpret_cast<Vector<float, kRunWeights>*>(job.to)[run] = all;
    } else {
      DEVMAT_UNROLL
      for (int l = 0; l < kRunWeights; ++l) job.to[run * kRunWeights + l] = all.values[l];
    }
  }
}

DEVMAT_KERNEL(quantize_blocks, kOperationThreads, QuantizeLaunch, launch) {
  const PackedMatrix& to = launch.quantize.to;
  const int64_t size = block_weights(to.format);
  for (int64_t first = thread_index() * size; first < to.rows * to.columns; first += thread_count() * size) {
    uint8_t* block = static_cast<uint8_t*>(to.data) + stored_bytes(to.format, first);
    if (!quantize_block(to.format, launch.quantize.from + first, block)) {
      note_fault(launch.fault, Fault::kWeight, first / to.columns, first % to.columns);
    }
  }
}

}  // namespace devmat::cuda
