// Norms, rotary embedding and row writes.
#include <cmath>

#include "support/support.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(Norms);
DEVMAT_SUITE(Ropes);
DEVMAT_SUITE(RowWrites);

Values normed(bool centred, const Values& x, const Values& weight, const Values& bias, double epsilon) {
  Values y;
  const auto width = static_cast<double>(weight.size());
  for (size_t first = 0; first < x.size(); first += weight.size()) {
    double mean = 0;
    double square = epsilon;
    for (size_t i = 0; centred && i < weight.size(); ++i) mean += x[first + i] / width;
    for (size_t i = 0; i < weight.size(); ++i) square += std::pow(x[first + i] - mean, 2) / width;
    for (size_t i = 0; i < weight.size(); ++i)
      y.push_back((x[first + i] - mean) / std::sqrt(square) * weight[i] + (centred ? bias[i] : 0));
  }
  return y;
}

TEST_P(Norms, MatchTheReferenceForAnyDTypeAndLayout) {
  for (int32_t round = 0; round < 20; ++round) {
    const DType dtype = kFloatTypes[round % 4];
    const Shape shape = round < 2 ? Shape{20000} : Shape{draw(1, 3), draw(1, 4), draw(1, 300)};
    const Values x = draw_values(element_count(shape));
    const Values weight = draw_values(shape.back());
    const Values bias = draw_values(shape.back());
    const Tensor input = scrambled(make(x, shape, dtype));
    const Tensor gain = scrambled(make(weight, {shape.back()}, dtype));
    const double slack = dtype == DType::float64 ? 1e-12 : 4e-6;
    EXPECT_TRUE(
        all_close(values_of(rms_norm(input, gain, 0.5)), normed(false, x, weight, {}, 0.5), epsilon(dtype), slack));
    layer_norm_into(input, gain, scrambled(make(bias, {shape.back()}, dtype)), 0.5, input);
    EXPECT_TRUE(all_close(values_of(input), normed(true, x, weight, bias, 0.5), epsilon(dtype), slack));
  }
}

TEST_P(Norms, TakeValuesWhoseSquaresLeaveTheRange) {
  for (const double unit : {1e30, 1e-30}) {
    const Tensor x = make({unit, -7 * unit}, {2});
    EXPECT_TRUE(all_close(values_of(rms_norm(x, {}, 0)), {0.2, -1.4}, 1e-6));
    EXPECT_TRUE(all_close(values_of(layer_norm(x, {}, {}, 0)), {1, -1}, 1e-6));
  }
  EXPECT_TRUE(all_close(values_of(rms_norm(full(1e30, {20000}, DType::float32, device()))), Values(20000, 1), 1e-5));
  EXPECT_TRUE(all_close(values_of(rms_norm(make({0, 0, 1, NAN}, {2, 2}))), {0, 0, NAN, NAN}, 0));
}

TEST_P(Norms, RefuseWhatDoesNotFit) {
  EXPECT_FAILS(rms_norm(iota({2, 3}), iota({2})), DEVMAT_ERROR_SHAPE, "weight must be (3,)");
  EXPECT_FAILS(layer_norm(iota({3}), {}, iota({3}, DType::float16)), DEVMAT_ERROR_DTYPE, "bias is float16");
  EXPECT_FAILS(rms_norm(iota({3}), {}, -1), DEVMAT_ERROR_INVALID_ARGUMENT, "epsilon is -1");
}

TEST_P(Ropes, MatchesTheReferenceForAnyDTypeLayoutAndPosition) {
  for (int32_t round = 0; round < 24; ++round) {
    const DType dtype = kFloatTypes[round % 4];
    const int64_t pairs = draw(1, 80);
    const Shape shape{2, draw(1, 3), draw(1, 40), 2 * pairs};
    const Values x = draw_values(element_count(shape));
    Values positions{static_cast<double>(draw(0, 1) * 1000000)};
    while (std::ssize(positions) < 2 * shape[2])
      positions.push_back(positions.back() + static_cast<double>(draw(0, 5) > 0 ? 1 : draw(-9, 9)));
    Values factors(pairs, 1);
    RopeOptions options{5e5, round % 3 == 0};
    if (round % 5 < 2) {
      for (double& factor : factors) factor = static_cast<double>(draw(1, 8));
      options.factors = scrambled(make(factors, {pairs}));
    }
    Values expected = x;
    for (int64_t row = 0; row < std::ssize(x) / (2 * pairs); ++row) {
      const double position = positions[row / (shape[1] * shape[2]) * shape[2] + row % shape[2]];
      for (int64_t i = 0; i < pairs; ++i) {
        const double angle =
            position * std::pow(5e5, -static_cast<double>(i) / static_cast<double>(pairs)) / factors[i];
        const int64_t a = row * 2 * pairs + (options.interleaved ? 2 * i : i);
        const int64_t b = a + (options.interleaved ? 1 : pairs);
        expected[a] = x[a] * std::cos(angle) - x[b] * std::sin(angle);
        expected[b] = x[b] * std::cos(angle) + x[a] * std::sin(angle);
      }
    }
    const Tensor input = round < 12 ? make(x, shape, dtype) : scrambled(make(x, shape, dtype));
    const Tensor at = make(positions, {2, 1, shape[2]}, DType::int32);
    const double slack = dtype == DType::float64 ? 1e-8 : 2e-6;
    ASSERT_TRUE(all_close(values_of(rope(input, at, options)), expected, epsilon(dtype), slack)) << round;
    rope_into(input, at, options, input);
    ASSERT_TRUE(all_close(values_of(input), expected, epsilon(dtype), slack)) << round;
  }
}

TEST_P(Ropes, RefusesWhatDoesNotFit) {
  const Tensor at = iota({2}, DType::int64);
  EXPECT_FAILS(rope(iota({2, 3}), at), DEVMAT_ERROR_SHAPE, "(2, 3)", "even");
  EXPECT_FAILS(rope(iota({3, 4}), at), DEVMAT_ERROR_SHAPE, "positions is (2,)", "(3,)");
  EXPECT_FAILS(rope(iota({2, 4}), iota({2})), DEVMAT_ERROR_DTYPE, "positions is float32");
  EXPECT_FAILS(rope(iota({2, 4}), at, {0}), DEVMAT_ERROR_INVALID_ARGUMENT, "base is 0");
  EXPECT_FAILS(rope(iota({2, 4}), at, {1e4, false, iota({4})}), DEVMAT_ERROR_SHAPE, "factors must be (2,)");
}

TEST_P(RowWrites, KeepTheLastOfARepeatedIndexInAnyDTypeAndLayout) {
  for (const DType dtype : {DType::uint8, DType::float16, DType::float32, DType::int64}) {
    for (const int64_t width : {1, 6}) {
      Values indices(12);
      Values expected(5 * width);
      for (int64_t i = 0; i < 12; ++i) {
        const int64_t index = draw(-5, 4);
        indices[i] = static_cast<double>(index);
        for (int64_t j = 0; j < width; ++j) expected[(index + 5) % 5 * width + j] = static_cast<double>(i * width + j);
      }
      const Tensor t = scrambled(zeros({5, 1, width}, dtype, device()));
      write_rows(t, scrambled(make(indices, {3, 4}, DType::int16)), scrambled(iota({3, 4, 1, width}, dtype)));
      EXPECT_EQ(values_of(t), expected);
    }
  }
}

TEST_P(RowWrites, BroadcastAndReadTheirOwnTarget) {
  const Tensor t = iota({3}, DType::int64);
  write_rows(t, make({1, 2, 0}, {3}, DType::int64), t);
  EXPECT_EQ(values_of(t), (Values{2, 0, 1}));
  write_rows(t, t.slice(0, 0, 2), make({7}, {}, DType::int64));
  EXPECT_EQ(values_of(t), (Values{7, 0, 7}));
}

TEST_P(RowWrites, RefuseWhatDoesNotFit) {
  const Tensor t = iota({3, 2});
  EXPECT_FAILS(write_rows(t, iota({2}, DType::int32), iota({3, 2})), DEVMAT_ERROR_SHAPE, "values is (3, 2)", "(2, 2)");
  EXPECT_FAILS(write_rows(t, iota({2}, DType::int32), iota({2}, DType::float16)), DEVMAT_ERROR_DTYPE, "float16");
  EXPECT_FAILS((write_rows(t, make({3}, {1}, DType::int32), iota({2})), values_of(t)), DEVMAT_ERROR_INDEX, "index 3",
               "3 rows");
  EXPECT_EQ(values_of(t), (Values{0, 1, 2, 3, 4, 5}));
}

}  // namespace
}  // namespace devmat::test
