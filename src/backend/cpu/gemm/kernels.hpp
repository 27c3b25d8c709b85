#pragma once

// What the driver asks of an instruction set. Files compiled for each set include this, so its functions are always
// inlined (see devmat_isa_sources in CMakeLists.txt).

#include <cstdint>

#include "backend/cpu/gemm/prefetcher.hpp"
#include "backend/cpu/gemm/tiny_plan.hpp"
#include "backend/cpu/gemm/tuning.hpp"
#include "backend/cpu/isa.hpp"
#include "core/dtype.hpp"
#include "core/math/activation.hpp"

namespace devmat::cpu {

// A matrix without its size. Unlike a tensor's, these strides count bytes.
struct Strided {
  char* data;
  int64_t row;
  int64_t column;

  DEVMAT_INLINE char* at(int64_t i, int64_t j) const { return data + i * row + j * column; }
  DEVMAT_INLINE Strided from(int64_t i, int64_t j) const { return {at(i, j), row, column}; }
  DEVMAT_INLINE Strided transposed() const { return {data, column, row}; }
};

// C = alpha * A * B + beta * C on values: floats or doubles, or pairs of bfloat16 along K in A and B.
struct Block {
  Strided a;  // rows × depth
  Strided b;  // depth × columns
  Strided c;  // rows × columns
  int64_t rows;
  int64_t columns;
  int64_t depth;
  double alpha;
  double beta;
  Prefetcher* prefetcher = nullptr;  // for operands that are not in L2

  // For Kernels::outer only.
  const char* bias = nullptr;  // a value for each column
  bool relu = false;           // applied with the bias
  bool panels = false;         // B is as pack_panels() left it: b.at(0, j) holds only where a panel starts
  bool prefetches_c = false;   // C is not in L1, so each tile prefetches its part
};

// What is prefetched while a panel of B is multiplied.
enum class Prefetch : uint8_t {
  kNextPanel,        // down its rows
  kNextPanelSlowly,  // the same, by more tiles and more slowly: L3 cannot deliver a row in each step
  kNextBlock,        // as many bytes of it, along its rows
};

// A block with few rows, whose B is not in L1.
struct SkinnyBlock : Block {
  char* panel;  // room for one panel of B; null to read B where it lies
  Prefetch prefetch;
  const char* next;  // the start of the B that follows this block
  int64_t next_row;  // and the stride between its rows
};

// Converts a rows × columns piece of an input to values, which it writes to `to` in panels: `panel_columns` columns
// each, `panel_stride` bytes apart, and with rows `row_stride` bytes apart. It may overwrite the rest of a row's last
// vector. With pairs, the side that runs along K comes out half as long.
struct Pack {
  Strided from;
  int64_t rows;
  int64_t columns;
  char* to;
  int64_t row_stride;
  int64_t panel_columns;
  int64_t panel_stride;
};

// C = activation(alpha * sums + beta * C + bias), converted to C's type.
struct Epilogue {
  Strided sums;  // values: C itself, or scratch memory with a vector to spare at its end; no data for zeros
  Strided c;
  Strided bias;  // of C's type; no data for no bias
  int64_t rows;
  int64_t columns;
  double alpha;
  double beta;
  Activation activation;
};

// The kernels of one instruction set for one input dtype.
struct Kernels {
  const Tuning& tuning;
  int32_t input_size;    // bytes of an element of A or B
  int32_t value_size;    // bytes of a value
  int32_t value_depth;   // elements along K in a value: 2 for pairs, or else 1
  int32_t lanes;         // values in a vector
  int32_t mr;            // rows of the main micro-tile
  int32_t nr;            // its columns, and so those of a panel of B
  int32_t streaming_mr;  // the most rows of a tile that is wide enough to stream B from beyond L2
  bool has_masks;        // so that part of a vector costs no more than a whole one

  // Broadcasts values of A against vectors of B. B and C are contiguous along their rows; A has any strides.
  void (*outer)(const Block&);
  // Multiplies vectors along K, which is contiguous in A and B and at least one vector long. C has any strides.
  void (*dot)(const Block&);
  // As `outer`, for one row of C and a B that is read where it lies. Null for pairs.
  void (*gemv_row)(const Block&);
  // As `outer`, but all rows take one panel of B at a time, and prefetch the next. Null for pairs.
  void (*millikernel)(const SkinnyBlock&);

  // The kernel for a tiny C of this size. Null for pairs.
  TinyKernel (*tiny)(int64_t rows, int64_t columns);

  void (*pack_rows)(const Pack&);               // K runs along the rows
  void (*pack_panels)(const Pack&);             // K runs down the columns
  void (*epilogue)(const Epilogue&);            // for a C of values
  void (*narrowing_epilogue)(const Epilogue&);  // for a C of the input type
};

// Each set's kernels for a float dtype. Only the sets of the target architecture are defined.
#define DEVMAT_X(id, name)             \
  namespace name {                     \
  const Kernels& kernels(DType input); \
  }
DEVMAT_ISAS(DEVMAT_X)
#undef DEVMAT_X

}  // namespace devmat::cpu
