#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/reducer.hpp"
#include "core/math/moments.hpp"
#include "core/math/running_product.hpp"

namespace devmat::cpu {
namespace {

// The first place of an extreme that `x` holds.
template <class T>
int64_t find_extreme(const FoldLoops<T>& loops, Fold fold, const T* x, int64_t count, T extreme) {
  constexpr int64_t kSkip = 128;  // a vector fold rules out this many at once
  constexpr int64_t kFew = 32;    // looking at them all costs less than a mispredicted branch
  int64_t at = 0;
  if (count <= kFew && !is_nan(extreme)) {
    for (int64_t i = count - 1; i >= 0; --i) at = x[i] == extreme ? i : at;
    return at;
  }
  while (at + kSkip < count && !Accumulator<T>::matches(loops.fold(fold, x + at, kSkip), extreme)) at += kSkip;
  while (at + 1 < count && !Accumulator<T>::matches(x[at], extreme)) ++at;
  return at;
}

// Sums, norms and extremes.
template <class T>
struct FoldBlocks {
  using State = Accumulator<T>;

  ReduceOp op;
  Fold fold = fold_of(op);
  FoldLoops<T> loops = fold_loops<T>();

  void add_row(State& state, const Line& row, int64_t count, int64_t index) const {
    if (fold == Fold::kSum && row.is_dense(DType::kBool)) {
      return state.merge(
          op, {static_cast<typename State::Value>(count_true(static_cast<const uint8_t*>(row.data), count)), 0, 0});
    }
    alignas(64) T buffer[kRowBlock];
    const T* x = dense(row, count, buffer);
    add_block(state, loops.fold(fold, x, count), count, index, [=] { return x; });
  }

  void add_columns(State* states, const Columns& columns, int64_t index) const {
    alignas(64) T folded[kWidth];
    alignas(64) T buffer[kColumnBlock];
    columns.fold(loops, fold, folded);
    for (int64_t i = 0; i < columns.width; ++i) {
      add_block(states[i], folded[i], columns.rows, index,
                [&] { return dense(columns.column(i), columns.rows, buffer); });
    }
  }

  template <class Elements>
  void add_block(State& state, T folded, int64_t count, int64_t index, const Elements& elements) const {
    state.add(
        op, folded, index, [&](T scale) { return loops.scaled_squares(elements(), count, scale); },
        [&](T extreme) { return find_extreme(loops, fold, elements(), count, extreme); });
  }
};

// Two passes over each block: its mean, then the distances from that.
template <class T>
struct VarianceBlocks {
  using State = Moments;

  ReduceOp op;
  FoldLoops<T> loops = fold_loops<T>();
  DeviationLoops<T> deviations = float_loops<T>().deviations;

  void add_row(State& state, const Line& row, int64_t count, int64_t /*index*/) const {
    alignas(64) T buffer[kRowBlock];
    const T* x = dense(row, count, buffer);
    const T center = loops.fold(Fold::kSum, x, count) / static_cast<T>(count);
    T sum = 0;
    T squares = 0;
    deviations.row(&sum, &squares, center, x, count);
    state.merge(op, Moments::of_block(center, sum, squares, static_cast<double>(count)));
  }

  void add_columns(State* states, const Columns& columns, int64_t /*index*/) const {
    alignas(64) T centers[kWidth];
    alignas(64) T sums[kWidth];
    alignas(64) T squares[kWidth];
    columns.fold(loops, Fold::kSum, centers);
    for (int64_t i = 0; i < columns.width; ++i) {
      centers[i] /= static_cast<T>(columns.rows);
      sums[i] = squares[i] = 0;
    }
    columns.for_each_tile<T>([&](const T* x, int64_t pitch, int64_t rows, bool) {
      deviations.columns(sums, squares, centers, x, pitch, rows, columns.width);
    });
    for (int64_t i = 0; i < columns.width; ++i) {
      states[i].merge(op, Moments::of_block(centers[i], sums[i], squares[i], static_cast<double>(columns.rows)));
    }
  }
};

// A few factors are multiplied in their own precision, and again one by one if that leaves its range.
template <class T>
struct ProductBlocks {
  using State = RunningProduct<T>;

  ReduceOp op;
  FoldLoops<T> loops = fold_loops<T>();

  void add_row(State& state, const Line& row, int64_t count, int64_t /*index*/) const {
    constexpr int64_t kSquare = kFactors * kFactors;
    alignas(64) T buffer[kRowBlock];
    const T* x = dense(row, count, buffer);
    if constexpr (State::kFloat) {
      alignas(64) T folded[kRowBlock / kFactors];
      const int64_t squares = count / kSquare;
      loops.multiply_squares(folded, x, squares);
      State product = state;
      for (int64_t i = 0; i < squares; ++i) add_square(product, folded + i * kFactors, x + i * kSquare);
      int64_t done = squares * kSquare;
      for (; done + kFactors <= count; done += kFactors)
        add_factors(product, loops.fold(Fold::kProduct, x + done, kFactors), x + done, 1);
      for (; done < count; ++done) product.multiply(x[done]);
      state = product;
    } else {
      state.multiply(loops.fold(Fold::kProduct, x, count));
    }
  }

  // Eight products of moderate size have one that a float64 holds.
  static void add_square(State& product, const T* folded, const T* x) {
    for (int64_t first = 0; first < kFactors; first += 8) {
      const T* eight = folded + first;
      const auto pair = [&](int i) { return double{eight[i]} * eight[i + 4]; };
      const auto least = [&](int i) { return std::min(std::fabs(eight[i]), std::fabs(eight[i + 4])); };
      const double all = (pair(0) * pair(1)) * (pair(2) * pair(3));
      if (std::min(std::min(least(0), least(1)), std::min(least(2), least(3))) > T(0x1p-120) && std::isfinite(all)) {
        product.multiply(all);
      } else {
        for (int64_t i = 0; i < 8; ++i) add_factors(product, eight[i], x + first + i, kFactors);
      }
    }
  }

  static void add_factors(State& product, T folded, const T* x, int64_t stride) {
    if (is_in_range(folded)) return product.multiply(folded);
    for (int64_t i = 0; i < kFactors; ++i) product.multiply(x[i * stride]);
  }

  void add_columns(State* states, const Columns& columns, int64_t index) const {
    alignas(64) T folded[kWidth];
    columns.fold(loops, Fold::kProduct, folded);
    for (int64_t i = 0; i < columns.width; ++i) {
      is_in_range(folded[i]) ? states[i].multiply(folded[i])
                             : add_row(states[i], columns.column(i), columns.rows, index);
    }
  }

  static bool is_in_range(T product) { return std::is_integral_v<T> || std::isnormal(product); }
};

// Many rows that are each one block need no Accumulator, which would cost more than a short row does.
template <class T>
bool reduce_short_rows(const Reduce& reduce) {
  constexpr int64_t kRowCost = 32;  // in elements
  const FoldLoops<T> loops = fold_loops<T>();
  const Loop<2>& results = reduce.results;
  const int64_t length = reduce.elements.size();
  const int64_t pitch = results.strides[0][results.ndim - 1];
  const Line input{results.data[0], reduce.dtype, 1};
  const bool staged = reduce.dtype != kDTypeOf<T>;
  if (reduce.op == ReduceOp::kNorm || reduce.elements.ndim > 1 || reduce.elements.strides[0][0] != 1 ||
      length > std::min(kRowBlock, loops.longest) || results.shape[results.ndim - 1] < kLeastColumns ||
      (staged && pitch != length)) {
    return false;
  }
  const Fold fold = fold_of(reduce.op);
  const Line output{results.data[1], reduce.result_dtype, results.strides[1][results.ndim - 1]};
  const int64_t at_once = std::min(kWidth, kRowBlock / length);
  walk(results, kReduceGrain / (length + kRowCost), [&](const int64_t(&at)[2], int64_t count) {
    alignas(64) T buffer[kRowBlock];
    alignas(64) T folded[kWidth];
    int64_t places[kWidth];
    for (int64_t done = 0; done < count; done += at_once) {
      const int64_t rows = std::min(at_once, count - done);
      const T* x = dense(input.offset(at[0] + done * pitch), rows * length, buffer);
      loops.fold_rows(fold, folded, x, pitch, length, rows);
      const Line to = output.offset(at[1]).from(done);
      if (gives_index(reduce.op)) {
        for (int64_t i = 0; i < rows; ++i) places[i] = find_extreme(loops, fold, x + i * pitch, length, folded[i]);
        stage_out(to, rows, DType::kInt64, places);
        continue;
      }
      for (int64_t i = 0; reduce.op == ReduceOp::kMean && i < rows; ++i) folded[i] /= static_cast<T>(length);
      stage_out(to, rows, kDTypeOf<T>, folded);
    }
  });
  return true;
}

}  // namespace

void execute(const Reduce& reduce) {
  visit_work_type(reduce.operand_dtype(), [&]<class T>(T) {
    if (reduce.op == ReduceOp::kProd) return Reducer<ProductBlocks<T>>(reduce).run();
    if constexpr (std::is_floating_point_v<T>) {
      if (is_variance(reduce.op)) return Reducer<VarianceBlocks<T>>(reduce).run();
    }
    if (!reduce_short_rows<T>(reduce)) Reducer<FoldBlocks<T>>(reduce).run();
  });
}

}  // namespace devmat::cpu
