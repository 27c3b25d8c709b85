// Softmax and top-k, which work on each line along an axis.
#include <algorithm>
#include <numeric>

#include "conformance/operations.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(Softmaxes);
DEVMAT_SUITE(TopKs);

testing::AssertionResult is_softmax(const Tensor& result, bool log, const Tensor& input, int32_t axis) {
  Values values = values_of(input);
  double* x = values.data();
  const int64_t length = input.shape()[axis];
  for_each_line(input.shape(), axis, [&](int64_t first, int64_t stride) {
    long double total = 0;
    for (int64_t i = 0; i < length; ++i) total += std::exp(x[first + i * stride]);
    for (int64_t i = 0; i < length; ++i) {
      const auto share = static_cast<double>(std::exp(x[first + i * stride]) / total);
      x[first + i * stride] = log ? std::log(share) : share;
    }
  });
  const double error = epsilon(input.dtype()) * (item_size(input.dtype()) == 2 ? 1 : 16);
  return all_close(values_of(result), values, error,
                   log                               ? error
                   : input.dtype() == DType::float16 ? 0x1p-24
                                                     : 0)
         << " for " << input.dtype() << testing::PrintToString(input.shape());
}

TEST_P(Softmaxes, MatchThePlainFormulaOnAnyAxisAndLayout) {
  const std::pair<Shape, int32_t> cases[] = {{{1}, 0},     {{300, 3}, 1},   {{5, 10}, 1},  {{3, 16}, 1},
                                             {{33, 4}, 0}, {{2, 19, 3}, 1}, {{2, 4501}, 1}};
  for (const DType dtype : kFloatTypes) {
    for (const auto& [shape, axis] : cases) {
      const Tensor x = make(draw_values(element_count(shape)), shape, dtype);
      EXPECT_TRUE(is_softmax(softmax(x, axis), false, x, axis));
      EXPECT_TRUE(is_softmax(log_softmax(scrambled(x), axis), true, x, axis));
      const Tensor in_place = scrambled(x);
      softmax_into(in_place, axis, in_place);
      EXPECT_TRUE(is_softmax(in_place, false, x, axis));
    }
  }
}

TEST_P(Softmaxes, LongRowsMayBeMostlyMasked) {
  Values values = draw_values(2 * 70'001);
  std::fill_n(values.begin(), 60'000, -kInf);
  for (const DType dtype : {DType::float32, DType::float64, DType::bfloat16}) {
    const Tensor x = make(values, {2, 70'001}, dtype);
    EXPECT_TRUE(is_softmax(softmax(x), false, x, 1));
    const Tensor in_place = x.clone();
    log_softmax_into(in_place, 1, in_place);
    EXPECT_TRUE(is_softmax(in_place, true, x, 1));
  }
}

TEST_P(Softmaxes, ExtremeValuesDoNotOverflow) {
  const Tensor x = make({1e4, 0, -3e38, -3e38, -kInf, 1, kNan, 1, 1, kNan, kInf, 1, -kInf, -kInf}, {7, 2});
  Values shares = {1, 0, 0.5, 0.5, 0, 1};
  Values logs = {0, -1e4, -M_LN2, -M_LN2, -kInf, 0};
  shares.resize(14, kNan);
  logs.resize(14, kNan);
  EXPECT_TRUE(all_close(values_of(softmax(x)), shares, 0));
  EXPECT_TRUE(all_close(values_of(log_softmax(x)), logs, 1e-7));
}

TEST_P(Softmaxes, AResultMayOverlapTheInput) {
  const Tensor room = make(draw_values(40), {4, 10});
  const Tensor before = room.slice(0, 0, 3).clone();
  softmax_into(room.slice(0, 0, 3), 1, room.slice(0, 1, 4));
  EXPECT_TRUE(is_softmax(room.slice(0, 1, 4), false, before, 1));
}

TEST_P(Softmaxes, TakeEmptyTensorsAndRefuseBadCalls) {
  EXPECT_EQ(softmax(iota({2, 0})).shape(), (Shape{2, 0}));
  EXPECT_FAILS(softmax(iota({2}, DType::int32)), DEVMAT_ERROR_DTYPE, "softmax: ", "int32");
  EXPECT_FAILS(log_softmax(iota({2}), 1), DEVMAT_ERROR_INDEX, "log_softmax: axis 1");
}

testing::AssertionResult is_top(const Ranked& result, const Tensor& input, int64_t k, int32_t axis, uint32_t flags) {
  const Values values = values_of(input.transpose(axis, -1));
  const int64_t length = input.shape()[axis];
  Values best;
  Values places;
  std::vector<int64_t> order(length);
  for (const double* x = values.data(); x < values.data() + values.size(); x += length) {
    const auto below = [](double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.data(), order.data() + k, order.data() + length, [&](int64_t i, int64_t j) {
      if (!below(x[i], x[j]) && !below(x[j], x[i])) return i < j;
      return below(x[i], x[j]) == (flags == DEVMAT_TOP_K_SMALLEST);
    });
    for (int64_t i = 0; i < k; ++i) {
      best.push_back(x[order[i]]);
      places.push_back(static_cast<double>(order[i]));
    }
  }
  const testing::AssertionResult same_places = all_close(values_of(result.indices.transpose(axis, -1)), places, 0);
  return testing::AssertionResult(same_places ? all_close(values_of(result.values.transpose(axis, -1)), best, 0)
                                              : same_places)
         << " for k = " << k << " of " << input.dtype() << testing::PrintToString(input.shape());
}

TEST_P(TopKs, MatchASortOnAnyAxisAndLayout) {
  for (const DType dtype : kAllTypes) {
    for (const uint32_t flags : {0U, DEVMAT_TOP_K_SMALLEST}) {
      Shape shape = {2, 3, 1};
      const auto axis = static_cast<int32_t>(draw(0, 2));
      shape[axis] = Shape{1, 7, 64, 300}[draw(0, 3)];
      const int64_t k = draw(1, shape[axis]);
      const Tensor x = make(suited_to(dtype, draw_values(element_count(shape))), shape, dtype);
      const Ranked result = top_k(x, k, axis, flags);
      EXPECT_TRUE(is_top(result, x, k, axis, flags));
      const Ranked into{scrambled(zeros(result.values.shape(), dtype, device())), scrambled(result.indices * 0)};
      top_k_into(scrambled(x), k, axis, flags, into);
      EXPECT_TRUE(is_top(into, x, k, axis, flags));
    }
  }
}

TEST_P(TopKs, TakeAnyKUpToTheLength) {
  const Tensor x = make(draw_values(2 * 5003), {2, 5003});
  for (const int64_t k : {1, 1024, 1025, 2500, 5003}) EXPECT_TRUE(is_top(top_k(x, k), x, k, 1, 0));
  EXPECT_EQ(top_k(x, 0).indices.shape(), (Shape{2, 0}));
}

TEST_P(TopKs, FindAFewAmongMany) {
  Values values = draw_values(140'001);
  for (int i = 0; i < 14; ++i) values[draw(0, 140'000)] = i < 2 ? kNan : static_cast<double>(draw(-9, 9));
  const Tensor x = make(values, {140'001});
  with_thread_counts([&] { EXPECT_TRUE(is_top(top_k(x, 10), x, 10, 0, 0)); });
  EXPECT_TRUE(is_top(top_k(x, 10, 0, DEVMAT_TOP_K_SMALLEST), x, 10, 0, DEVMAT_TOP_K_SMALLEST));
  const Tensor rising = iota({17'001}, DType::int32);  // every element beats all before it
  EXPECT_EQ(values_of(top_k(rising, 3).indices), (Values{17'000, 16'999, 16'998}));
}

TEST_P(TopKs, NaNIsLargestAndTiesGoToTheLowestIndex) {
  const Tensor x = make({-0.0, kNan, kInf, 0, -kNan, -kInf, -0.0}, {7});
  EXPECT_EQ(values_of(top_k(x, 7).indices), (Values{1, 4, 2, 0, 3, 6, 5}));
  EXPECT_EQ(values_of(top_k(x, 7, 0, DEVMAT_TOP_K_SMALLEST).indices), (Values{5, 0, 3, 6, 2, 1, 4}));
  const Tensor wide = tensor<int64_t>({INT64_MIN, INT64_MAX - 1, INT64_MAX}, {3}, device());
  EXPECT_EQ(top_k(wide, 3).values.to_vector<int64_t>(), (std::vector<int64_t>{INT64_MAX, INT64_MAX - 1, INT64_MIN}));
}

TEST_P(TopKs, SortInPlace) {
  const Tensor x = make({1, 3, 2, 5}, {4});
  top_k_into(x, 4, 0, 0, {x, iota({4}, DType::int64)});
  EXPECT_EQ(values_of(x), (Values{5, 3, 2, 1}));
}

TEST_P(TopKs, BadCallsAreRefused) {
  const Tensor x = iota({3}, DType::int64);
  EXPECT_FAILS(top_k(x, 4), DEVMAT_ERROR_SHAPE, "top_k: k is 4", "0 to 3");
  EXPECT_FAILS(top_k(x, -1), DEVMAT_ERROR_SHAPE, "k is -1");
  EXPECT_FAILS(top_k(x, 1, 0, 2), DEVMAT_ERROR_INVALID_ARGUMENT, "flags");
  EXPECT_FAILS(top_k_into(x, 3, 0, 0, {x, x}), DEVMAT_ERROR_INVALID_ARGUMENT, "values and indices overlap");
  EXPECT_FAILS(top_k_into(x, 3, 0, 0, {x, iota({3})}), DEVMAT_ERROR_DTYPE, "indices is float32");
  devmat_tensor* values = x.handle();
  EXPECT_STATUS(devmat_top_k(x.handle(), 1, 0, 0, nullptr, &values, nullptr), DEVMAT_ERROR_INVALID_ARGUMENT,
                "indices is NULL");
  EXPECT_EQ(values, nullptr);
}

}  // namespace
}  // namespace devmat::test
