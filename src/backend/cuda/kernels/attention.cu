// Attention with an online softmax, 32 keys at a time. A lane has one key while the scores are summed, and then every
// 32nd column of the result.
#include "backend/cuda/kernels/attention.hpp"
#include "backend/cuda/kernels/groups.cuh"
#include "core/math/exponentials.hpp"

namespace devmat::cuda {
namespace attention_kernel {

constexpr int kRows = AttentionLaunch::kWarpRows;
constexpr int kWarps = AttentionLaunch::kMostWarps;
constexpr int kLaneColumns = AttentionLaunch::kColumns / kWarpSize;

using RowValues = Vector<float, kRows>;

struct Shared {
  float keys[kWarpSize][kWarpSize + 1];  // [key][element]; the odd pitch spreads a column over the banks
  RowValues queries[kWarps][kWarpSize];  // [warp][element]
  RowValues weights[kWarps][kWarpSize];  // [warp][key]; -0 where the key is hidden
  int64_t query_offsets[kWarps * kRows];
  int64_t mask_offsets[kWarps * kRows];
  int64_t reaches[kWarps * kRows];  // 0 for a row past the last
};

DEVMAT_DEVICE float load_float(const void* data, DType dtype, int64_t offset) {
  if (dtype == DType::kFloat32) return static_cast<const float*>(data)[offset];
  const uint16_t bits = static_cast<const uint16_t*>(data)[offset];
  return dtype == DType::kFloat16 ? static_cast<float>(bit_cast<Float16>(bits))
                                  : static_cast<float>(bit_cast<BFloat16>(bits));
}

DEVMAT_DEVICE void store_float(void* data, DType dtype, int64_t offset, float value) {
  visit_float_dtype(dtype, [&](auto item) {
    using T = decltype(item);
    static_cast<T*>(data)[offset] = static_cast<T>(value);
  });
}

// A thread's share of one tile.
class Tile {
 public:
  DEVMAT_DEVICE Tile(const AttentionLaunch& launch, Shared& shared, int64_t number)
      : launch_(launch), a_(launch.attention), shared_(shared) {
    part_ = number % launch.parts;
    number /= launch.parts;
    first_column_ = number % launch.column_tiles * AttentionLaunch::kColumns;
    number /= launch.column_tiles;
    first_row_ = (launch.row_tiles - 1 - number % launch.row_tiles) * warps() * kRows;  // the longest rows first
    group_ = number / launch.row_tiles;
    a_.groups.locate(group_, at_);
    DEVMAT_UNROLL
    for (float& largest : largest_) largest = -INFINITY;
  }

  DEVMAT_DEVICE void run() {
    int64_t length = a_.length(at_);
    if (!a_.in_range(length)) {
      if (threadIdx.x == 0 && first_row_ == 0 && part_ == 0) note_fault(launch_.fault, Fault::kLength, length, a_.keys);
      length = 0;
    }
    const int64_t rows = a_.rows() - first_row_ < warps() * kRows ? a_.rows() - first_row_ : warps() * kRows;
    block_barrier();
    if (const int r = static_cast<int>(threadIdx.x); r < warps() * kRows) {
      const int64_t row = first_row_ + (r < rows ? r : 0);
      shared_.query_offsets[r] = at_[Attention::kQuery] + a_.offset(a_.query, row);
      shared_.mask_offsets[r] = at_[Attention::kMask] + a_.offset(a_.mask, row);
      shared_.reaches[r] = r < rows ? a_.reach(row, length) : 0;
    }
    const int64_t span = (length + launch_.parts * kWarpSize - 1) / (launch_.parts * kWarpSize) * kWarpSize;
    const int64_t reach = a_.reach(first_row_ + rows - 1, length);
    const int64_t last = (part_ + 1) * span < reach ? (part_ + 1) * span : reach;
    for (int64_t first = part_ * span; first < last; first += kWarpSize) {
      const int keys = last - first < kWarpSize ? static_cast<int>(last - first) : kWarpSize;
      weigh(first + lane(), score(first, keys));
      block_barrier();
      add_values(first, keys);
    }
    write(rows);
  }

 private:
  static DEVMAT_DEVICE int lane() { return static_cast<int>(threadIdx.x) % kWarpSize; }
  static DEVMAT_DEVICE int warp() { return static_cast<int>(threadIdx.x) / kWarpSize; }
  static DEVMAT_DEVICE int warps() { return static_cast<int>(blockDim.x) / kWarpSize; }

  DEVMAT_DEVICE RowValues score(int64_t first, int keys) const {
    RowValues scores = {};
    for (int64_t start = 0; start < a_.size; start += kWarpSize) {
      const int64_t d = start + lane();
      const int64_t offset = at_[Attention::kKey] + first * a_.key_stride + d;
      block_barrier();
      DEVMAT_UNROLL_BY_4
      for (int key = warp(); key < kWarpSize; key += warps()) {
        shared_.keys[key][lane()] = key < keys && d < a_.size ? load_float(a_.groups.data[Attention::kKey],
                                                                           a_.key_dtype, offset + key * a_.key_stride)
                                                              : 0;
      }
      RowValues queries = {};
      DEVMAT_UNROLL
      for (int r = 0; r < kRows; ++r) {
        if (d < a_.size)
          queries.values[r] = a_.scale * load_float(a_.groups.data[Attention::kQuery], a_.dtype,
                                                    shared_.query_offsets[warp() * kRows + r] + d);
      }
      shared_.queries[warp()][lane()] = queries;
      block_barrier();
      DEVMAT_UNROLL_BY_4
      for (int i = 0; i < kWarpSize; ++i) {
        const float key = shared_.keys[lane()][i];
        queries = shared_.queries[warp()][i];
        DEVMAT_UNROLL
        for (int r = 0; r < kRows; ++r) scores.values[r] += queries.values[r] * key;
      }
    }
    return scores;
  }

  DEVMAT_DEVICE void weigh(int64_t key, RowValues scores) {
    DEVMAT_UNROLL
    for (int r = 0; r < kRows; ++r) {
      float bias = key < shared_.reaches[warp() * kRows + r] ? 0 : -INFINITY;
      if (bias == 0 && a_.has(Attention::kMask)) {
        const int64_t offset = shared_.mask_offsets[warp() * kRows + r] + key * a_.mask_stride;
        bias = a_.visit_mask([&](const auto* mask) { return Attention::bias(mask[offset]); });
      }
      const bool hidden = bias == -INFINITY;
      const float score = hidden ? -INFINITY : scores.values[r] + bias;
      float largest = fmaxf(score, largest_[r]);
      DEVMAT_UNROLL
      for (int mask = kWarpSize / 2; mask > 0; mask /= 2) largest = fmaxf(largest, shuffle_xor(largest, mask));
      const float shift = Exponentials<float>::shift(largest);
      const float keep = LibraryMath::exp(largest_[r] - shift);
      scores.values[r] = hidden ? -0.0F : LibraryMath::exp(score - shift);
      largest_[r] = largest;
      sums_[r] = sums_[r] * keep + scores.values[r];
      DEVMAT_UNROLL
      for (float& result : results_[r]) result *= keep;
    }
    shared_.weights[warp()][lane()] = scores;
  }

  DEVMAT_DEVICE void add_values(int64_t first, int keys) {
    DEVMAT_UNROLL
    for (int c = 0; c < kLaneColumns; ++c) {
      const int64_t column = first_column_ + c * kWarpSize + lane();
      if (column >= a_.value_size) break;
      const int64_t offset = at_[Attention::kValue] + first * a_.value_stride + column;
      DEVMAT_UNROLL_BY_4
      for (int key = 0; key < keys; ++key) {
        const float value = load_float(a_.groups.data[Attention::kValue], a_.key_dtype, offset + key * a_.value_stride);
        const RowValues weights = shared_.weights[warp()][key];
        if (fabsf(value) < INFINITY) {
          DEVMAT_UNROLL
          for (int r = 0; r < kRows; ++r) results_[r][c] += weights.values[r] * value;
        } else {
          DEVMAT_UNROLL
          for (int r = 0; r < kRows; ++r) {
            if (bit_cast<int32_t>(weights.values[r]) != INT32_MIN) results_[r][c] += weights.values[r] * value;
          }
        }
      }
    }
  }

  DEVMAT_DEVICE void write(int64_t rows) const {
    DEVMAT_UNROLL
    for (int r = 0; r < kRows; ++r) {
      if (warp() * kRows + r >= rows) break;
      const int64_t row = first_row_ + warp() * kRows + r;
      float sum = sums_[r];
      DEVMAT_UNROLL
      for (int mask = kWarpSize / 2; mask > 0; mask /= 2) sum += shuffle_xor(sum, mask);
      const bool split = launch_.parts > 1;
      const int64_t start = split ? ((group_ * a_.rows() + row) * launch_.parts + part_) * launch_.partial_floats()
                                  : at_[Attention::kOutput] + a_.offset(a_.output, row);
      const float share = split ? 1 : sum == 0 ? 0 : 1 / sum;
      DEVMAT_UNROLL
      for (int c = 0; c < kLaneColumns; ++c) {
        const int64_t column = first_column_ + c * kWarpSize + lane();
        if (column >= a_.value_size) break;
        store_float(split ? launch_.partials : a_.groups.data[Attention::kOutput], split ? DType::kFloat32 : a_.dtype,
                    start + column, results_[r][c] * share);
      }
      if (split && first_column_ == 0 && lane() == 0) {
        launch_.partials[start + a_.value_size] = largest_[r];
        launch_.partials[start + a_.value_size + 1] = sum;
      }
    }
  }

  const AttentionLaunch& launch_;
  const Attention& a_;
  Shared& shared_;
  Attention::Offsets at_;
  int64_t group_;
  int64_t first_row_;
  int64_t first_column_;
  int64_t part_;
  float largest_[kRows];
  float sums_[kRows] = {};  // over this lane's keys
  float results_[kRows][kLaneColumns] = {};
};

}  // namespace attention_kernel

DEVMAT_RESIDENT_KERNEL(attention_tiles, AttentionLaunch::kMostWarps* kWarpSize, 2, AttentionLaunch, launch) {
  DEVMAT_SHARED(shared, attention_kernel::Shared);
  for (int64_t number = blockIdx.x; number < launch.tiles() * launch.parts; number += gridDim.x) {
    attention_kernel::Tile(launch, shared, number).run();
  }
}

DEVMAT_KERNEL(attention_merge, kOperationThreads, AttentionLaunch, launch) {
  const Attention& a = launch.attention;
  const int64_t pitch = launch.partial_floats();
  for (int64_t i = thread_index(); i < a.groups.size() * a.rows() * a.value_size; i += thread_count()) {
    const int64_t row = i / a.value_size;
    const int64_t column = i % a.value_size;
    const float* partials = launch.partials + row * launch.parts * pitch;
    auto all = Exponentials<float>::none();
    for (int64_t part = 0; part < launch.parts; ++part) {
      all.merge({partials[part * pitch + a.value_size], partials[part * pitch + a.value_size + 1]});
    }
    float result = 0;
    for (int64_t part = 0; all.sum != 0 && part < launch.parts; ++part) {
      result += partials[part * pitch + column] *
                (LibraryMath::exp(partials[part * pitch + a.value_size] - all.largest) / all.sum);
    }
    Attention::Offsets at;
    a.groups.locate(row / a.rows(), at);
    attention_kernel::store_float(a.groups.data[Attention::kOutput], a.dtype,
                                  at[Attention::kOutput] + a.offset(a.output, row % a.rows()) + column, result);
  }
}

}  // namespace devmat::cuda
