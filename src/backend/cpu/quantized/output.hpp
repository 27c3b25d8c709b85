#pragma once

#include <algorithm>

#include "backend/cpu/gemm/product.hpp"
#include "core/commands/gemm.hpp"

namespace devmat::cpu::quantized {

inline constexpr int64_t kTasksPerThread = 8;  // so that the load can even out

// Waking another thread pays from about this many products of a weight and an activation. Reading a weight from memory
// takes as long as a few of them.
inline int32_t threads_for(int64_t m, int64_t n, int64_t k, int32_t most) {
  constexpr double kLeastPerThread = 120e3;
  const double work = static_cast<double>(m + 3) * static_cast<double>(n) * static_cast<double>(k);
  return static_cast<int32_t>(std::clamp<double>(work / kLeastPerThread, 1, most));
}

// How many tasks share weights that are read once. Each start of a stream stalls, so they are long.
inline int64_t streaming_tasks(int64_t bytes, int32_t threads) {
  constexpr int64_t kLeastBytes = 512 << 10;
  return threads > 1 ? threads * std::clamp<int64_t>(bytes / kLeastBytes / threads, 1, kTasksPerThread) : 1;
}

// Where a product's sums go.
class Output {
 public:
  // For a Gemm or a PackedGemm whose C has elements of `size` bytes.
  template <class Command>
  Output(const Command& p, int64_t size, const Kernels& kernels)
      : run_(size == sizeof(float) ? kernels.epilogue : kernels.narrowing_epilogue),
        whole_{{},
               {static_cast<char*>(p.c.data), p.c.row_stride * size, p.c.column_stride * size},
               {const_cast<char*>(static_cast<const char*>(p.bias)), 0, size},
               0,
               0,
               p.alpha,
               p.beta,
               p.activation},
        size_(size) {}

  // The sums have a vector to spare at their end.
  void write(float* sums, int64_t stride, int64_t i, int64_t j, int64_t rows, int64_t columns) const {
    Epilogue piece = whole_;
    piece.sums = {reinterpret_cast<char*>(sums), stride * int64_t{sizeof(float)}, sizeof(float)};
    piece.c = whole_.c.from(i, j);
    if (rows == 1) piece.c.row = 0;
    if (columns == 1) piece.c.column = size_;
    if (piece.bias.data != nullptr) piece.bias = whole_.bias.from(0, j);
    piece.rows = rows;
    piece.columns = columns;
    run_(piece);
  }

 private:
  void (*run_)(const Epilogue&);
  Epilogue whole_;
  int64_t size_;
};

}  // namespace devmat::cpu::quantized
