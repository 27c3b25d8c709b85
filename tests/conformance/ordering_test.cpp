// Sorts, running sums, masks and scatter-adds, at lengths that take several threads or blocks.
#include <algorithm>
#include <numeric>

#include "conformance/operations.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(Sorts);
DEVMAT_SUITE(RunningSums);
DEVMAT_SUITE(Masks);
DEVMAT_SUITE(ScatterAdds);

void expect_sorted(const Tensor& x) {
  const Values values = values_of(x);
  std::vector<int64_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) { return values[a] < values[b]; });
  Values sorted;
  for (const int64_t index : order) sorted.push_back(values[index]);
  EXPECT_TRUE(argsort(x).to_vector<int64_t>() == order) << x.dtype() << ", " << values.size();
  EXPECT_TRUE(values_of(sort(x)) == sorted) << x.dtype() << ", " << values.size();
}

TEST_P(Sorts, EveryLengthAndPatternComesOutInOrder) {
  const std::function<double(int64_t)> patterns[] = {
      [&](int64_t) { return draw(-1'000'000, 1'000'000); },
      [&](int64_t) { return draw(0, 3); },
      [](int64_t i) { return -i; },
      [](int64_t i) { return i % 64; },
      [](int64_t) { return INT32_MIN; },
      [&](int64_t i) {
        return i == 0 ? -0x1p62 : 0x1p50 + static_cast<double>(draw(0, 999));
      },  // apart in the last bits
  };
  std::vector<int64_t> lengths = {1, 33, 1500};
  if (!device().is_gpu()) lengths.insert(lengths.end(), {2, 16, 17, 64, 65, 128, 129, 160, 191, 5000, 20'001});
  for (const int64_t length : lengths) {
    for (const auto& pattern : patterns) {
      Values values(length);
      for (int64_t i = 0; i < length; ++i) values[i] = pattern(i);
      const Tensor x = make(values, {length}, DType::float64);
      for (const DType dtype : {DType::float32, DType::float64, DType::int32, DType::int64})
        expect_sorted(cast(x, dtype));
    }
  }
}

TEST_P(Sorts, TheThreadsShareALongRow) {
  if (device().is_gpu()) GTEST_SKIP() << "it is about the CPU's threads";
  const Tensor x = normal(0, 1, 5, {140'001}, DType::float32, device());
  with_thread_counts([&] { expect_sorted(x); });
}

TEST_P(Sorts, NanIsLargestAndTiesKeepTheirOrder) {
  const Tensor x = make({-kNan, 0, 1, -0.0, kInf, kNan}, {6});
  EXPECT_EQ(values_of(argsort(x)), (Values{1, 3, 2, 4, 0, 5}));
  EXPECT_EQ(values_of(argsort(x, 0, DEVMAT_ARGSORT_DESCENDING)), (Values{0, 5, 4, 2, 1, 3}));
  EXPECT_TRUE(all_close(values_of(sort(x, 0, DEVMAT_SORT_DESCENDING)), {kNan, kNan, kInf, 1, 0, 0}, 0));
}

TEST_P(RunningSums, AreRightAlongAnyAxisOfAnyLayout) {
  for (const Shape& shape : {Shape{70'001}, Shape{3, 1100}, Shape{700, 9}, Shape{9000, 2}}) {
    for (const DType dtype : {DType::float32, DType::int8}) {
      const Values values = suited_to(dtype, draw_values(element_count(shape)));
      const Tensor x = make(values, shape, dtype);
      for (int32_t axis = 0; axis < x.ndim(); ++axis) {
        Values expected = values;
        for_each_line(shape, axis, [&](int64_t first, int64_t stride) {
          for (int64_t i = 1; i < shape[axis]; ++i) expected[first + i * stride] += expected[first + (i - 1) * stride];
        });
        EXPECT_TRUE(all_close(values_of(cumulative_sum(x, axis)), expected, 0));
        EXPECT_TRUE(all_close(values_of(cumulative_sum(scrambled(x), axis)), expected, 0));
      }
    }
  }
}

TEST_P(RunningSums, DoNotStallInAHalfType) {
  const Tensor x = ones({4096}, DType::float16, device());
  cumulative_sum_into(x, 0, x);
  EXPECT_EQ(x.select(0, -1).item(), 4096);
}

TEST_P(Masks, ChooseRowsInRowMajorOrder) {
  const int64_t many = device().is_gpu() ? 3001 : 140'001;
  for (const Shape& shape : {Shape{1, many, 1}, Shape{30, 41, 5}}) {
    const Values truths = suited_to(DType::boolean, draw_values(shape[0] * shape[1]));
    Values places;
    Values rows;
    for (size_t i = 0; i < truths.size(); ++i) {
      if (truths[i] != 0) places.push_back(static_cast<double>(i));
      for (int64_t j = 0; truths[i] != 0 && j < shape[2]; ++j) rows.push_back(static_cast<double>(i * shape[2] + j));
    }
    const Tensor mask = make(truths, {shape[0], shape[1]}, DType::boolean);
    with_thread_counts([&] {
      EXPECT_TRUE(values_of(flatnonzero(mask)) == places);
      EXPECT_TRUE(values_of(select_by_mask(iota(shape), mask)) == rows);
      EXPECT_TRUE(values_of(select_by_mask(scrambled(iota(shape)), scrambled(mask))) == rows);
    });
  }
  EXPECT_FAILS(select_by_mask(iota({2, 3}), iota({3}) > 0), DEVMAT_ERROR_SHAPE, "(3,)", "(2, 3)");
  EXPECT_FAILS(select_by_mask(iota({3}), iota({3})), DEVMAT_ERROR_DTYPE, "mask is float32");
}

TEST_P(Masks, CannotBeRecordedButSortsAndRunningSumsCan) {
  const Stream stream(device());
  const Tensor x = make({3, 1, 2}, {3});
  const Tensor result = zeros({3}, DType::float32, device());
  check(devmat_graph_begin(stream.handle()));
  EXPECT_FAILS(flatnonzero(x, stream), DEVMAT_ERROR_STATE, "size depends on the values");
  cumulative_sum_into(sort(x, 0, 0, stream), 0, result, stream);
  auto* graph = detail::call<devmat_graph*>(devmat_graph_end, stream.handle());
  x *= -1;
  check(devmat_graph_replay(graph, stream.handle()));
  EXPECT_EQ(values_of(result), (Values{-3, -5, -6}));
  devmat_graph_release(graph);
}

TEST_P(ScatterAdds, CountEveryRepeatWithAnyNumberOfThreads) {
  const int64_t count = device().is_gpu() ? 1500 : 5000;
  constexpr int64_t kRows = 3;
  constexpr int64_t kWidth = 20;
  const Values values = draw_values(count * kWidth);
  Values indices(count);
  Values expected(kRows * kWidth, 1);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t index = draw(-kRows, kRows - 1);
    indices[i] = static_cast<double>(index);
    for (int64_t j = 0; j < kWidth; ++j) expected[(index + kRows) % kRows * kWidth + j] += values[i * kWidth + j];
  }
  for (const DType dtype : {DType::float32, DType::bfloat16}) {
    with_thread_counts([&] {
      const Tensor sums = ones({kRows, kWidth}, dtype, device());
      add_rows(sums, make(indices, {count}, DType::int8), make(values, {count, kWidth}, dtype));
      EXPECT_EQ(values_of(sums), rounded(expected, dtype));
    });
  }
}

TEST_P(ScatterAdds, AnIndexOutOfRangeAddsNothing) {
  const Tensor sums = zeros({3}, DType::int32, device());
  const auto add_and_read = [&] {
    add_rows(sums, make({4, 4}, {2}, DType::int64), ones({}, DType::int32, device()));
    values_of(sums);
  };
  EXPECT_FAILS(add_and_read(), DEVMAT_ERROR_INDEX, "4");
  EXPECT_EQ(values_of(sums), (Values{0, 0, 0}));
}

}  // namespace
}  // namespace devmat::test
