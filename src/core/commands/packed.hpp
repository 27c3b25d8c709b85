#pragma once

#include "core/commands/gemm.hpp"
#include "core/math/convert.hpp"
#include "core/math/weight_format.hpp"

// The commands on packed weights. No matrix in them is empty.
namespace devmat {

enum class Layout : int32_t {
  kRows,  // row after row, with no gaps, as in a file
  kOwn,   // the back end's: see Backend::own_layout_bytes()
};

// A weight, with a row for each output.
struct PackedMatrix {
  void* data;
  int64_t rows;
  int64_t columns;
  WeightFormat format;
  Layout layout;

  DEVMAT_HOST_DEVICE int64_t row_bytes() const { return stored_bytes(format, columns); }
};

// C = activation(alpha * A * Bᵀ + beta * C + bias), where A is m × b.columns and C is m × b.rows; otherwise as Gemm.
// A, C and the bias are float32, or float64 with float64. The rows of A are contiguous, unless B has its dtype.
struct PackedGemm {
  int64_t m;
  double alpha;
  double beta;
  Matrices a;
  PackedMatrix b;
  Matrices c;
  const void* bias;
  Activation activation;
};

// Writes the back end's own layout. Blocks are at to.data already, in rows, and are rearranged there.
struct PackWeight {
  PackedMatrix to;
  Matrices from;  // for a float format
};

// Copies rows out of the back end's own layout, into Layout::kRows.
struct UnpackWeight {
  PackedMatrix from;
  void* to;
  int64_t count;
  const void* indices;  // contiguous, with Gather's rules; null for all rows
  DType index_dtype;
};

// These two convert between contiguous float32 values and a sequence of blocks.
struct Quantize {
  PackedMatrix to;
  const float* from;
};

struct Dequantize {
  float* to;
  PackedMatrix from;
};

}  // namespace devmat
