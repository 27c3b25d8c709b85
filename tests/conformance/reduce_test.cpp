#include <algorithm>
#include <cfloat>
#include <numeric>

#include "conformance/operations.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(Reductions);

using AxisList = std::vector<int32_t>;

// For each result, its elements in row-major order.
std::vector<Values> groups_of(const Values& values, const Shape& shape, const AxisList& axes) {
  int64_t results = element_count(shape);
  Shape kept = shape;
  for (const int32_t axis : axes) results /= std::exchange(kept[axis], 1);
  std::vector<Values> groups(results);
  for (size_t i = 0; i < values.size(); ++i) {
    int64_t result = 0;
    int64_t step = 1;
    for (int64_t d = static_cast<int64_t>(shape.size()) - 1, rest = static_cast<int64_t>(i); d >= 0;
         rest /= shape[d--]) {
      result += rest % shape[d] % kept[d] * step;
      step *= kept[d];
    }
    groups[result].push_back(values[i]);
  }
  return groups;
}

double reference(devmat_reduce_op op, const Values& group) {
  const double* x = group.data();
  const auto count = static_cast<int64_t>(group.size());
  const double sign = op == DEVMAT_REDUCE_MAX || op == DEVMAT_REDUCE_ARGMAX ? 1 : -1;
  long double total = 0;
  int64_t best = 0;
  for (int64_t i = 0; i < count; ++i) {
    total += op == DEVMAT_REDUCE_NORM ? static_cast<long double>(x[i]) * x[i] : x[i];
    if (!std::isnan(x[best]) && (std::isnan(x[i]) || sign * x[i] > sign * x[best])) best = i;
  }
  switch (op) {
    case DEVMAT_REDUCE_SUM: return static_cast<double>(total);
    case DEVMAT_REDUCE_MEAN: return static_cast<double>(total / count);
    case DEVMAT_REDUCE_NORM: return static_cast<double>(std::sqrt(total));
    case DEVMAT_REDUCE_MIN:
    case DEVMAT_REDUCE_MAX: return x[best];
    default: return static_cast<double>(best);
  }
}

DType result_dtype(devmat_reduce_op op, DType dtype) {
  if (op == DEVMAT_REDUCE_ARGMIN || op == DEVMAT_REDUCE_ARGMAX) return DType::int64;
  if (is_float(dtype) || op == DEVMAT_REDUCE_MIN || op == DEVMAT_REDUCE_MAX) return dtype;
  if (op != DEVMAT_REDUCE_SUM) return DType::float64;
  return is_unsigned(dtype) && dtype != DType::boolean ? DType::uint64 : DType::int64;
}

testing::AssertionResult is_reduction(const Tensor& result, devmat_reduce_op op, DType from,
                                      const std::vector<Values>& groups) {
  const DType dtype = result_dtype(op, from);
  if (result.dtype() != dtype) return testing::AssertionFailure() << "the dtype is " << result.dtype();
  Values expected;
  expected.reserve(groups.size());
  for (const Values& group : groups) expected.push_back(reference(op, group));
  return all_close(values_of(result), rounded(expected, dtype), is_float(dtype) ? epsilon(dtype) : 0)
         << " for op " << op << " on " << from;
}

TEST_P(Reductions, MatchAPlainLoopOverAnyAxesAndLayout) {
  for (int round = 0; round < 4 * 13; ++round) {
    const DType dtype = kAllTypes[round % 13];
    Shape shape(draw(0, 4));
    AxisList axes;
    for (size_t d = 0; d < shape.size(); ++d) {
      shape[d] = Shape{1, 2, 3, 9, 17, 70}[draw(0, shape.size() > 2 ? 3 : 5)];
      if (draw(0, 1) == 1) axes.insert(axes.begin(), static_cast<int32_t>(d));
    }
    const Values values = suited_to(dtype, draw_values(element_count(shape)));
    const Tensor x = make(values, shape, dtype);
    const std::vector<Values> groups = groups_of(values, shape, axes);
    for (devmat_reduce_op op = DEVMAT_REDUCE_SUM; op <= DEVMAT_REDUCE_NORM; ++op) {
      const Tensor result = reduce(op, x, Axes(axes).keep(round % 2 == 0));
      EXPECT_TRUE(is_reduction(result, op, dtype, groups)) << " in round " << round;
      const Tensor into = scrambled(zeros(result.shape(), result.dtype(), device()));
      reduce_into(op, scrambled(x), Axes(axes).keep(round % 2 == 0), into);
      EXPECT_TRUE(is_reduction(into, op, dtype, groups)) << " in round " << round;
    }
  }
}

TEST_P(Reductions, LargeOnesMatchAPlainLoop) {
  const std::pair<Shape, AxisList> cases[] = {{{140'003}, {0}},   {{2, 70'001}, {1}}, {{14'001, 10}, {0}},
                                              {{130, 1100}, {0}}, {{1100, 130}, {1}}, {{7, 3, 7001}, {0, 2}}};
  for (const auto& [shape, axes] : cases) {
    const DType dtype = kAllTypes[Shape{0, 0, 1, 2, 6}[draw(0, 4)]];
    Values values = suited_to(dtype, draw_values(element_count(shape)));
    for (int i = 0; i < 6; ++i) values[draw(0, element_count(shape) - 1)] = i % 2 == 0 ? 9 : -9;  // ties, far apart
    const Tensor x = make(values, shape, dtype);
    const std::vector<Values> groups = groups_of(values, shape, axes);
    for (const devmat_reduce_op op : {DEVMAT_REDUCE_SUM, DEVMAT_REDUCE_MIN, DEVMAT_REDUCE_ARGMAX, DEVMAT_REDUCE_NORM}) {
      EXPECT_TRUE(is_reduction(reduce(op, x, axes), op, dtype, groups)) << testing::PrintToString(shape);
    }
  }
}

TEST_P(Reductions, ShapesFollowNumPy) {
  const Tensor x = iota({2, 3, 4});
  EXPECT_EQ(sum(x).shape(), Shape{});
  EXPECT_EQ(mean(x, Axes().keep()).shape(), (Shape{1, 1, 1}));
  EXPECT_EQ(min(x, -2).shape(), (Shape{2, 4}));
  EXPECT_EQ(max(x, Axes{0, -1}.keep()).shape(), (Shape{1, 3, 1}));
  EXPECT_EQ(norm(x, AxisList{}).shape(), x.shape());
}

TEST_P(Reductions, NaNWinsAndInfinityIsKept) {
  for (const DType dtype : kFloatTypes) {
    for (const double special : {kNan, kInf, -kInf}) {
      Values values = draw_values(150 * 9);
      for (int i = 0; i < 12; ++i) values[draw(0, 150 * 9 - 1)] = special;
      const Tensor x = make(values, {150, 9}, dtype);
      for (const AxisList& axes : {AxisList{0}, AxisList{0, 1}}) {
        const std::vector<Values> groups = groups_of(values, {150, 9}, axes);
        for (devmat_reduce_op op = DEVMAT_REDUCE_SUM; op <= DEVMAT_REDUCE_NORM; ++op) {
          EXPECT_TRUE(is_reduction(reduce(op, x, axes), op, dtype, groups)) << " with " << special;
        }
      }
    }
  }
  EXPECT_EQ(argmax(make({-kInf, -kInf}, {2})).item(), 0);
  EXPECT_EQ(argmin(make({1, 0, -0.0}, {3})).item(), 1);
}

TEST_P(Reductions, NoElementsFollowNumPy) {
  const Tensor x = iota({2, 0});
  EXPECT_EQ(values_of(sum(x, 1)), (Values{0, 0}));
  EXPECT_EQ(norm(x).item(), 0);
  EXPECT_TRUE(std::isnan(mean(iota({0}, DType::int8)).item()));
  EXPECT_EQ(max(x, 0).shape(), Shape{0});
  EXPECT_FAILS(max(x, 1), DEVMAT_ERROR_SHAPE, "max: ", "(2, 0)", "no elements");
  EXPECT_FAILS(argmin(x), DEVMAT_ERROR_SHAPE, "argmin: ");
}

TEST_P(Reductions, IntegersAreExactIn64Bits) {
  const Tensor wide = tensor<int64_t>({(1LL << 62) + 1, (1LL << 62) + 2, -(1LL << 62)}, {3}, device());
  EXPECT_EQ(sum(wide).item_int(), (1LL << 62) + 3);
  EXPECT_EQ(argmax(wide).item_int(), 1);
  EXPECT_EQ(max(tensor<uint64_t>({1, UINT64_MAX}, {2}, device())).to_vector<uint64_t>()[0], UINT64_MAX);
  EXPECT_EQ(sum(full(255, {1000}, DType::uint8, device())).item(), 255'000);
}

TEST_P(Reductions, TheSumOf2To25OnesIsExactAlongAnyAxis) {
  const int64_t count = 1 << 25;
  // The test double is slow over memory this large, and a repeated 1 is summed by the same code.
  const Tensor line = ones({device().is_gpu() ? 1 : count}, DType::float32, device()).broadcast({count});
  EXPECT_EQ(sum(line.reshape({1, count}), 1).item(), 33554432);
  EXPECT_EQ(values_of(sum(line.reshape({count, 1}).broadcast({count, 2}), 0)), Values(2, 33554432));
}

TEST_P(Reductions, LongSumsStayAccurate) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Tensor x = full(0.1, {100'000, 10}, dtype, device());
    const double tenth = rounded({0.1}, dtype)[0];
    EXPECT_TRUE(all_close(values_of(sum(x)), {1e6 * tenth}, 8 * epsilon(dtype))) << dtype;
    EXPECT_TRUE(all_close(values_of(mean(x, 0)), Values(10, tenth), 8 * epsilon(dtype))) << dtype;
  }
  EXPECT_EQ(sum(ones({4096}, DType::float16, device())).item(), 4096);
  EXPECT_EQ(mean(full(60000, {4096}, DType::float16, device())).item(), 60000);
}

TEST_P(Reductions, TheNormNeitherOverflowsNorUnderflows) {
  EXPECT_TRUE(all_close(values_of(norm(make({3e30, 4e30}, {2}))), {5e30}, FLT_EPSILON));
  for (const DType dtype : {DType::float32, DType::float64}) {
    const int top = dtype == DType::float32 ? 125 : 1021;
    for (const int power : {-top - 24, -top, -top / 2, -top * 2 / 5, 0, top * 2 / 5, top / 2, top}) {
      // Far apart, among zeros and a value too small to matter; along rows and down columns.
      Values values(5000 * 8);
      std::fill_n(&values[0], 8, std::ldexp(3, power));
      std::fill_n(&values[2500 * 8], 8, std::ldexp(1, power - 60));
      std::fill_n(&values[4999 * 8], 8, std::ldexp(-4, power));
      const Tensor x = make(values, {5000, 8}, dtype);
      EXPECT_EQ(values_of(norm(x, 0)), Values(8, std::ldexp(5, power))) << dtype << " at 2^" << power;
      EXPECT_EQ(norm(x.select(1, 0)).item(), std::ldexp(5, power)) << dtype << " at 2^" << power;
    }
    // One on each side of the point where squares are scaled.
    Values values(5000);
    values.front() = std::ldexp(3, dtype == DType::float32 ? 48 : 398);
    values.back() = values.front() * 35 / 12;
    EXPECT_EQ(norm(make(values, {5000}, dtype)).item(), values.front() * 37 / 12) << dtype;
  }
}

TEST_P(Reductions, BitsDoNotDependOnTheThreadCount) {
  if (device().is_gpu()) return;  // it does not use the CPU's threads
  const Tensor x = normal(0, 1, 7, {2001, 301}, DType::float64, device());
  const auto results = [&] {
    return values_of(
        concatenate({sum(x).reshape({1}), norm(x).reshape({1}), mean(x, 0), sum(x, 1), softmax(x.reshape({-1}))}));
  };
  const Values first = results();
  with_thread_counts([&] { EXPECT_TRUE(results() == first); });
}

TEST_P(Reductions, AResultMayOverlapTheInput) {
  const Tensor x = iota({3, 3});
  reduce_into(DEVMAT_REDUCE_SUM, x, 1, x.select(0, 2));
  EXPECT_EQ(values_of(x), (Values{0, 1, 2, 3, 4, 5, 3, 12, 21}));
}

TEST_P(Reductions, BadCallsAreRefused) {
  const Tensor x = iota({2, 3});
  devmat_tensor* out = nullptr;
  EXPECT_FAILS(sum(x, 2), DEVMAT_ERROR_INDEX, "sum: axis 2", "(2, 3)");
  EXPECT_FAILS(sum(x, {1, -1}), DEVMAT_ERROR_INVALID_ARGUMENT, "axis 1 twice");
  EXPECT_FAILS(reduce(99, x), DEVMAT_ERROR_INVALID_ARGUMENT, "op is 99", "DEVMAT_REDUCE_");
  EXPECT_FAILS(reduce_into(DEVMAT_REDUCE_SUM, x, 0, iota({2})), DEVMAT_ERROR_SHAPE, "(2,)", "(3,)");
  EXPECT_FAILS(reduce_into(DEVMAT_REDUCE_ARGMAX, x, 0, iota({3})), DEVMAT_ERROR_DTYPE, "int64");
  EXPECT_STATUS(devmat_reduce(DEVMAT_REDUCE_SUM, x.handle(), nullptr, 1, 0, nullptr, &out),
                DEVMAT_ERROR_INVALID_ARGUMENT, "axes is NULL");
  EXPECT_STATUS(devmat_reduce(DEVMAT_REDUCE_SUM, x.handle(), nullptr, 0, 2, nullptr, &out),
                DEVMAT_ERROR_INVALID_ARGUMENT, "flags");
}

}  // namespace
}  // namespace devmat::test
