// How the work is cut up depends on the layout alone, and parts are merged in order, so a result has the same bits with
// any number of threads.
#include <vector>

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/stage.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kReduceGrain = 64 << 10;  // elements in a thread's task
constexpr int64_t kRowBlock = 2048;         // elements in one fold along a row
constexpr int64_t kColumnBlock = 64;        // and down a column
constexpr int64_t kWidth = 1024;            // results in progress at once
constexpr int64_t kLeastColumns = 8;        // fewer do not fill a vector
constexpr int64_t kEnoughTasks = 256;

int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

template <class T>
class Reducer {
 public:
  explicit Reducer(const Reduce& reduce)
      : reduce_(reduce),
        loops_(fold_loops<T>()),
        fold_(fold_of(reduce.op)),
        result_stride_(reduce.results.strides[0][reduce.results.ndim - 1]),
        element_stride_(reduce.elements.strides[0][reduce.elements.ndim - 1]),
        by_columns_(reduce.results.shape[reduce.results.ndim - 1] >= kLeastColumns && reduce.runs_across_results()) {}

  void run() const {
    const int64_t results = reduce_.results.size();
    const int64_t length = reduce_.elements.size();
    if (results * length < 2 * kReduceGrain) return run_whole(0, results);
    // A task is a group of results, and a span of their elements.
    const int64_t group = std::min(results, std::max(by_columns_ ? kWidth : 1, kReduceGrain / length));
    const int64_t groups = divide_up(results, group);
    const int64_t least_span =
        std::max({kReduceGrain / group, 4 * kColumnBlock, length / divide_up(kEnoughTasks, groups)});
    const int64_t span = divide_up(least_span, kColumnBlock) * kColumnBlock;
    const int64_t parts = divide_up(length, span);
    const auto group_end = [&](int64_t index) { return std::min(results, (index + 1) * group); };
    if (parts == 1 || groups >= kEnoughTasks) {
      return parallel_for(groups, [&](int64_t task) { run_whole(task * group, group_end(task)); });
    }
    std::vector<Accumulator<T>> accumulators(parts * results);
    parallel_for(parts * groups, [&](int64_t task) {
      const int64_t part = task / groups;
      Accumulator<T>* next = &accumulators[part * results + task % groups * group];
      visit(task % groups * group, group_end(task % groups), part * span, std::min(length, (part + 1) * span),
            [&](const Accumulator<T>& accumulator, int64_t) { *next++ = accumulator; });
    });
    for (int64_t part = 1; part < parts; ++part) {
      for (int64_t i = 0; i < results; ++i) accumulators[i].merge(reduce_.op, accumulators[part * results + i]);
    }
    for (int64_t i = 0; i < results; ++i) {
      int64_t at[2];
      reduce_.results.locate(i, at);
      accumulators[i].store(reduce_, at[1]);
    }
  }

 private:
  void run_whole(int64_t first, int64_t last) const {
    visit(first, last, 0, reduce_.elements.size(),
          [&](const Accumulator<T>& accumulator, int64_t offset) { accumulator.store(reduce_, offset); });
  }

  // Calls done(accumulator, output offset) for results [first, last), over their elements [from, to).
  template <class Done>
  void visit(int64_t first, int64_t last, int64_t from, int64_t to, const Done& done) const {
    const int64_t output_stride = reduce_.results.strides[1][reduce_.results.ndim - 1];
    walk_range(reduce_.results, first, last, [&](const int64_t(&at)[2], int64_t count) {
      Accumulator<T> accumulators[kWidth];
      for (int64_t left = 0; left < count; left += kWidth) {
        const int64_t width = std::min(kWidth, count - left);
        std::fill_n(accumulators, width, Accumulator<T>::none());
        add(accumulators, width, at[0] + left * result_stride_, from, to);
        for (int64_t i = 0; i < width; ++i) done(accumulators[i], at[1] + (left + i) * output_stride);
      }
    });
  }

  [[gnu::noinline]] void add(Accumulator<T>* accumulators, int64_t width, int64_t offset, int64_t from,
                             int64_t to) const {
    const Line input{reduce_.results.data[0], reduce_.dtype, element_stride_};
    const int64_t block = by_columns_ ? kColumnBlock : std::min(kRowBlock, loops_.longest);
    walk_range(reduce_.elements, from, to, [&](const int64_t(&at)[1], int64_t count) {
      const Line line = input.offset(offset + at[0]);
      for (int64_t i = 0; i < (by_columns_ ? 1 : width); ++i) {
        for (int64_t done = 0; done < count; done += block) {
          const Line start = line.offset(i * result_stride_ + done * element_stride_);
          if (by_columns_) {
            add_columns(accumulators, width, start, std::min(block, count - done), from + done);
          } else {
            add_row(accumulators[i], start, std::min(block, count - done), from + done);
          }
        }
      }
      from += count;
    });
  }

  void add_row(Accumulator<T>& accumulator, const Line& row, int64_t count, int64_t index) const {
    alignas(64) T buffer[kRowBlock];
    const T* x = dense(row, count, buffer);
    add_block(accumulator, loops_.fold(fold_, x, count), count, index, [=] { return x; });
  }

  void add_columns(Accumulator<T>* accumulators, int64_t width, const Line& column, int64_t rows, int64_t index) const {
    alignas(64) T folded[kWidth];
    alignas(64) T buffer[kWidth];
    const Line row{column.data, column.dtype, result_stride_};
    if (row.is_dense(kDTypeOf<T>)) {
      loops_.fold_columns(fold_, folded, true, static_cast<const T*>(row.data), column.stride, rows, width);
    } else {
      // Short rows that follow on from each other are staged together.
      const int64_t at_once = column.stride == width * row.stride ? kWidth / width : 1;
      for (int64_t r = 0; r < rows; r += at_once) {
        const int64_t staged = std::min(at_once, rows - r);
        stage_in(row.offset(r * column.stride), staged * width, kDTypeOf<T>, buffer);
        loops_.fold_columns(fold_, folded, r == 0, buffer, width, staged, width);
      }
    }
    for (int64_t i = 0; i < width; ++i) {
      add_block(accumulators[i], folded[i], rows, index,
                [&] { return dense(column.offset(i * row.stride), rows, buffer); });
    }
  }

  template <class Elements>
  void add_block(Accumulator<T>& accumulator, T folded, int64_t count, int64_t index, const Elements& elements) const {
    const auto find = [&](T extreme) {
      constexpr int64_t kSkip = 128;  // a vector fold rules out this many at once
      const T* x = elements();
      int64_t at = 0;
      while (at + kSkip < count && !Accumulator<T>::matches(loops_.fold(fold_, x + at, kSkip), extreme)) at += kSkip;
      while (at + 1 < count && !Accumulator<T>::matches(x[at], extreme)) ++at;
      return at;
    };
    accumulator.add(
        reduce_.op, folded, index, [&](T scale) { return loops_.scaled_squares(elements(), count, scale); }, find);
  }

  const Reduce& reduce_;
  const FoldLoops<T> loops_;
  const Fold fold_;
  const int64_t result_stride_;  // both of the input, along the innermost dimension
  const int64_t element_stride_;
  const bool by_columns_;
};

}  // namespace

void execute(const Reduce& reduce) {
  visit_work_type(reduce.operand_dtype(), [&]<class T>(T) { Reducer<T>(reduce).run(); });
}

}  // namespace devmat::cpu
