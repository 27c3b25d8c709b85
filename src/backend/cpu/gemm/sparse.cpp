#include "backend/cpu/gemm/sparse.hpp"

#include <algorithm>
#include <atomic>

#include "backend/cpu/gemm/gemm.hpp"
#include "backend/cpu/gemm/scratch.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu {

#if defined(__x86_64__)
namespace {

using namespace sparse;

constexpr int64_t kMostTaskLists = 8;         // so that a task's sums stay in L2
constexpr int64_t kLeastListedColumns = 256;  // over which listing pays for itself
constexpr int64_t kMostElements = 1 << 22;
constexpr int kSamples = 256;
constexpr int kLeastZeros = kSamples * 2 / 5;

Strided of_floats(const Matrices& x) {
  return {static_cast<char*>(x.data), x.row_stride * int64_t{sizeof(float)}, x.column_stride * int64_t{sizeof(float)}};
}

bool has_many_zeros(const Strided& a, int64_t m, int64_t k) {
  int zeros = 0;
  for (uint32_t i = 0; i < kSamples; ++i) {
    // Rows in step, and columns by the golden ratio, which falls in with no pattern of the data.
    const int64_t column = int64_t{i * 0x9E3779B9U} * k >> 32;
    zeros += *reinterpret_cast<const float*>(a.at(i * m / kSamples, column)) == 0 ? 1 : 0;
  }
  return zeros >= kLeastZeros;
}

class SparseProduct {
 public:
  SparseProduct(const Gemm& problem, const Context& context)
      : g_(problem),
        kernels_(context.kernels),
        blocks_(divide_up(g_.k, kDepth)),
        depth_(round_up(divide_up(g_.k, blocks_), kLanes)),
        lists_(divide_up(g_.m, kListRows)),
        vectors_(divide_up(g_.n, kLanes)),
        panels_(divide_up(vectors_, kPanelVectors)),
        threads_(static_cast<int32_t>(std::min<int64_t>(context.threads, lists_ * panels_))),
        scratch_(threads_ * sizeof(Lane) + blocks_ * lists_ * sizeof(List)) {
    if (panels_ > threads_) panels_ = std::min(round_up(panels_, threads_), vectors_);
  }

  bool run() {
    parallel_for(lists_ * blocks_, threads_,
                 [&](int64_t task, int32_t lane) { list(task / blocks_, task % blocks_, lanes()[lane]); });
    const int64_t parts = std::min(lists_, std::max(divide_up(lists_, kMostTaskLists), divide_up(threads_, panels_)));
    std::atomic<bool> finite{true};
    parallel_for(parts * panels_, threads_, [&](int64_t task, int32_t lane) {
      const int64_t part = task / panels_;
      if (!multiply(lists_ * part / parts, lists_ * (part + 1) / parts, task % panels_, lanes()[lane])) finite = false;
    });
    return finite;
  }

 private:
  struct alignas(64) Lane {
    float panel[kDepth][kPanelColumns];
    float sums[kMostTaskLists * kListRows][kPanelColumns];
  };

  Lane* lanes() const { return reinterpret_cast<Lane*>(scratch_.data()); }
  List& list_at(int64_t index, int64_t block) const {
    return reinterpret_cast<List*>(lanes() + threads_)[block * lists_ + index];
  }
  int64_t rows_of(int64_t index) const { return std::min(kListRows, g_.m - index * kListRows); }
  int64_t depth_of(int64_t block) const { return std::min(depth_, g_.k - block * depth_); }

  void list(int64_t index, int64_t block, Lane& lane) const {
    Strided a = of_floats(g_.a).from(index * kListRows, block * depth_);
    if (g_.a.column_stride != 1) {
      const Strided copy{reinterpret_cast<char*>(lane.sums), kDepth * sizeof(float), sizeof(float)};
      kernels_.pack_rows({a, rows_of(index), depth_of(block), copy.data, copy.row, kDepth, 0});
      a = copy;
    }
    avx2::make_list(a, rows_of(index), depth_of(block), list_at(index, block));
  }

  // Lists [first, end) times a panel's columns of B. Gives up if one is not finite, since 0 times that is NaN.
  bool multiply(int64_t first, int64_t end, int64_t panel, Lane& lane) const {
    const int64_t column = vectors_ * panel / panels_ * kLanes;
    const int64_t columns = std::min(g_.n, vectors_ * (panel + 1) / panels_ * kLanes) - column;
    const int64_t row = first * kListRows;
    const int64_t rows = std::min(g_.m, end * kListRows) - row;
    const auto vectors = static_cast<int32_t>(divide_up(columns, kLanes));
    char* const packed = reinterpret_cast<char*>(lane.panel);
    const Strided sums{reinterpret_cast<char*>(lane.sums), kPanelRowBytes, sizeof(float)};
    if (columns % kLanes != 0) std::fill_n(packed, sizeof(lane.panel), 0);  // packing may leave the last lanes

    for (int64_t block = 0; block < blocks_; ++block) {
      const int64_t depth = depth_of(block);
      kernels_.pack_panels(
          {of_floats(g_.b).from(block * depth_, column), depth, columns, packed, kPanelRowBytes, kPanelColumns, 0});
      if (avx2::has_non_finite(packed, depth, vectors)) return false;
      for (int64_t index = first; index < end; ++index) {
        avx2::multiply_list(
            {list_at(index, block), rows_of(index), packed, sums.at(index * kListRows - row, 0), vectors, block == 0});
      }
    }
    const Strided bias{static_cast<char*>(const_cast<void*>(g_.bias)), 0, sizeof(float)};
    kernels_.epilogue({sums, of_floats(g_.c).from(row, column), g_.bias != nullptr ? bias.from(0, column) : Strided{},
                       rows, columns, g_.alpha, 0, g_.activation});
    return true;
  }

  const Gemm& g_;
  const Kernels& kernels_;
  int64_t blocks_;  // along K
  int64_t depth_;   // of a block
  int64_t lists_;   // along M
  int64_t vectors_;
  int64_t panels_;
  int32_t threads_;
  Scratch scratch_;
};

}  // namespace

bool try_sparse_gemm(const Gemm& g, const Context& context) {
  const bool suits = &context.kernels == &avx2::kernels(DType::kFloat32) && g.batch == 1 && g.beta == 0 &&
                     g.m >= kListRows && g.k >= kDepth && g.n >= kLeastListedColumns && g.m <= kMostElements / g.k;
  return suits && has_many_zeros(of_floats(g.a), g.m, g.k) && SparseProduct(g, context).run();
}
#else
bool try_sparse_gemm(const Gemm&, const Context&) { return false; }
#endif

}  // namespace devmat::cpu
