// How the work is cut up depends on the layout alone, and parts are merged in order, so a result has the same bits with
// any number of threads.
#pragma once

#include <vector>

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/ops/stage.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {

inline constexpr int64_t kReduceGrain = 64 << 10;  // elements in a thread's task
inline constexpr int64_t kRowBlock = 2048;         // elements in one fold along a row
inline constexpr int64_t kColumnBlock = 64;        // and down a column
inline constexpr int64_t kWidth = 1024;            // results in progress at once
inline constexpr int64_t kLeastColumns = 8;        // fewer do not fill a vector
inline constexpr int64_t kEnoughTasks = 256;

// Up to kColumnBlock elements of each of up to kWidth neighbouring results.
struct Columns {
  Line first;
  int64_t apart;
  int64_t rows;
  int64_t width;

  Line column(int64_t i) const { return first.offset(i * apart); }

  // Calls f(x, pitch, rows, whether it is the first call) on dense rows, until all are covered.
  template <class T, class F>
  void for_each_tile(const F& f) const {
    const Line row{first.data, first.dtype, apart};
    if (row.is_dense(kDTypeOf<T>)) return f(static_cast<const T*>(row.data), first.stride, rows, true);
    alignas(64) T buffer[kWidth];
    // Short rows that follow on from each other are staged together.
    const int64_t at_once = first.stride == width * apart ? kWidth / width : 1;
    for (int64_t r = 0; r < rows; r += at_once) {
      const int64_t staged = std::min(at_once, rows - r);
      stage_in(row.offset(r * first.stride), staged * width, kDTypeOf<T>, buffer);
      f(buffer, width, staged, r == 0);
    }
  }

  template <class T>
  void fold(const FoldLoops<T>& loops, Fold how, T* folded) const {
    for_each_tile<T>([&](const T* x, int64_t pitch, int64_t count, bool fresh) {
      loops.fold_columns(how, folded, fresh, x, pitch, count, width);
    });
  }
};

// Shares out a reduction. `Blocks` takes blocks of elements into the State of a result, with add_row() and
// add_columns(); their `index` is that of the block's first element.
template <class Blocks>
class Reducer {
  using State = typename Blocks::State;

 public:
  explicit Reducer(const Reduce& reduce)
      : reduce_(reduce),
        blocks_{reduce.op},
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
    std::vector<State> accumulators(parts * results);
    parallel_for(parts * groups, [&](int64_t task) {
      const int64_t part = task / groups;
      State* next = &accumulators[part * results + task % groups * group];
      visit(task % groups * group, group_end(task % groups), part * span, std::min(length, (part + 1) * span),
            [&](const State& accumulator, int64_t) { *next++ = accumulator; });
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
  static int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

  void run_whole(int64_t first, int64_t last) const {
    visit(first, last, 0, reduce_.elements.size(),
          [&](const State& accumulator, int64_t offset) { accumulator.store(reduce_, offset); });
  }

  // Calls done(accumulator, output offset) for results [first, last), over their elements [from, to).
  template <class Done>
  void visit(int64_t first, int64_t last, int64_t from, int64_t to, const Done& done) const {
    const int64_t output_stride = reduce_.results.strides[1][reduce_.results.ndim - 1];
    walk_range(reduce_.results, first, last, [&](const int64_t(&at)[2], int64_t count) {
      State accumulators[kWidth];
      for (int64_t left = 0; left < count; left += kWidth) {
        const int64_t width = std::min(kWidth, count - left);
        std::fill_n(accumulators, width, State::none());
        add(accumulators, width, at[0] + left * result_stride_, from, to);
        for (int64_t i = 0; i < width; ++i) done(accumulators[i], at[1] + (left + i) * output_stride);
      }
    });
  }

  [[gnu::noinline]] void add(State* accumulators, int64_t width, int64_t offset, int64_t from, int64_t to) const {
    const Line input{reduce_.results.data[0], reduce_.dtype, element_stride_};
    const int64_t block = by_columns_ ? kColumnBlock : std::min(kRowBlock, blocks_.loops.longest);
    walk_range(reduce_.elements, from, to, [&](const int64_t(&at)[1], int64_t count) {
      const Line line = input.offset(offset + at[0]);
      for (int64_t i = 0; i < (by_columns_ ? 1 : width); ++i) {
        for (int64_t done = 0; done < count; done += block) {
          const Line start = line.offset(i * result_stride_ + done * element_stride_);
          if (by_columns_) {
            blocks_.add_columns(accumulators, {start, result_stride_, std::min(block, count - done), width},
                                from + done);
          } else {
            blocks_.add_row(accumulators[i], start, std::min(block, count - done), from + done);
          }
        }
      }
      from += count;
    });
  }

  const Reduce& reduce_;
  const Blocks blocks_;
  const int64_t result_stride_;  // both of the input, along the innermost dimension
  const int64_t element_stride_;
  const bool by_columns_;
};

}  // namespace devmat::cpu
