#pragma once

#include "core/commands/binary.hpp"
#include "core/commands/cast.hpp"
#include "core/commands/compress.hpp"
#include "core/commands/gather.hpp"
#include "core/commands/reduce.hpp"
#include "core/commands/scan.hpp"
#include "core/commands/softmax.hpp"
#include "core/commands/top_k.hpp"
#include "core/commands/unary.hpp"
#include "core/commands/where.hpp"
#include "core/streams/fault.hpp"

// What the kernels of the tensor operations take, where a command alone is not enough.
namespace devmat::cuda {

inline constexpr int kOperationThreads = 256;

// A thread takes this many neighbours along the innermost dimension at once, in one access where it can.
inline constexpr int kGroup = 4;

template <int N>
DEVMAT_HOST_DEVICE int64_t group_count(const Loop<N>& loop) {
  int64_t count = (loop.shape[loop.ndim - 1] + kGroup - 1) / kGroup;
  for (int32_t d = 0; d < loop.ndim - 1; ++d) count *= loop.shape[d];
  return count;
}

// How many elements of a row a thread of each kernel loads at once: enough bytes in flight to keep the memory busy.
DEVMAT_HOST_DEVICE constexpr int reduce_batch(int item_size) { return 64 / item_size; }
DEVMAT_HOST_DEVICE constexpr int softmax_batch(int item_size) { return item_size == 8 ? 8 : 32; }
DEVMAT_HOST_DEVICE constexpr int top_k_batch(int item_size) { return item_size == 8 ? 16 : 32; }

// A team this large keeps a long row of a softmax in its registers.
inline constexpr int kMostSoftmaxThreads = 512;

// How threads share the rows of a reduction. Within a block, a team of threads works on each row. If that would leave
// the card idle, each row is also dealt out to several blocks, whose results meet in the scratch memory.
struct Teams {
  int64_t rows;
  int32_t size;   // threads in a team: a power of 2
  int32_t parts;  // blocks for each row
  bool across;    // neighbouring threads take neighbouring rows, not neighbouring elements

  DEVMAT_HOST_DEVICE int32_t threads() const { return size > kOperationThreads ? size : kOperationThreads; }
  DEVMAT_HOST_DEVICE int32_t per_block() const { return threads() / size; }
  DEVMAT_HOST_DEVICE int64_t blocks() const { return (rows + per_block() - 1) / per_block() * parts; }
};

struct ReduceLaunch {
  Reduce reduce;
  Teams teams;
  void* accumulators;    // row by row, one for each part
  int32_t merged_parts;  // if not 0, the input is `accumulators`, with this many for each row
};

// Each part of a line is one span of it.
struct ScanLaunch {
  Scan scan;
  Teams teams;
  int64_t span;
  void* totals;    // line by line, one for each part; null if there is one part
  bool totalling;  // the launch that writes them, not the one that reads them
};

struct SoftmaxLaunch {
  Softmax softmax;
  Teams teams;
  int64_t first_block;  // each block does one round, which spares it a loop's registers
  void* measures;       // row by row, one for each part; null if there is one part
  bool measuring;       // the launch that writes them, not the one that reads them
};

// The dtypes that a warp's top-k is compiled for.
#define DEVMAT_WARP_TOP_K_DTYPES(X) DEVMAT_FLOAT_DTYPES(X) X(kInt32, int32_t, int32, , ) X(kInt64, int64_t, int64, , )

// Each block, or for a small k each warp, finds the best of a span of one row, in order.
struct SelectLaunch {
  static constexpr int kMostKept = 1024;
  static constexpr int kMostKeptByWarp = 32;

  TopK top;
  const Candidate* from;  // `length` for each row; null to read the input
  Candidate* to;          // `kept` for each part, `pitch` for each row; null to write the results
  int64_t length;
  int64_t span;
  int64_t parts;
  int64_t pitch;
  int32_t kept;
};

// Merges neighbouring sorted runs, of which only the first k matter. A row's candidates are top.length apart.
struct MergeLaunch {
  TopK top;
  const Candidate* from;
  Candidate* to;  // null to write the results
  int64_t run;
};

// Its items may be of 16 bytes: the host joins neighbours where it can.
struct GatherLaunch {
  Gather gather;
  Fault* fault;
};

}  // namespace devmat::cuda
