// Tensors that are put together from others, or made from nothing; and every operation in a graph.
#include <algorithm>

#include "conformance/operations.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(Gathers);
DEVMAT_SUITE(Sequences);
DEVMAT_SUITE(RecordedOperations);

TEST_P(Gathers, ConcatenateJoinsAlongAnyAxis) {
  const Tensor a = iota({2, 2}, DType::int16);
  EXPECT_EQ(values_of(concatenate({a, iota({0, 2}, DType::int16), a.transpose()})), (Values{0, 1, 2, 3, 0, 2, 1, 3}));
  const Tensor into = scrambled(zeros({2, 3}, DType::int16, device()));
  concatenate_into({make({8, 9}, {2, 1}, DType::int16), scrambled(a)}, -1, into);
  EXPECT_EQ(values_of(into), (Values{8, 0, 1, 9, 2, 3}));
  const Tensor line = iota({5});
  concatenate_into({line.slice(0, 3, 5), line.slice(0, 0, 3)}, 0, line);
  EXPECT_EQ(values_of(line), (Values{3, 4, 0, 1, 2}));
}

TEST_P(Gathers, ConcatenateRefusesPartsThatDoNotFit) {
  const Tensor a = iota({2, 2});
  const Tensor huge = iota({1}, DType::int8).broadcast({INT64_MAX});
  EXPECT_FAILS(concatenate({}), DEVMAT_ERROR_INVALID_ARGUMENT, "count is 0");
  EXPECT_FAILS(concatenate({a, Tensor()}), DEVMAT_ERROR_INVALID_ARGUMENT, "tensors[1] is NULL");
  EXPECT_FAILS(concatenate({a, a, iota({2, 3})}), DEVMAT_ERROR_SHAPE, "(2, 2)", "tensors[2] has (2, 3)");
  EXPECT_FAILS(concatenate({a, iota({2})}), DEVMAT_ERROR_SHAPE, "(2,)");
  EXPECT_FAILS(concatenate({a, iota({2, 2}, DType::int8)}), DEVMAT_ERROR_DTYPE, "tensors[1] is int8");
  EXPECT_FAILS(concatenate({a}, 2), DEVMAT_ERROR_INDEX, "axis 2");
  EXPECT_FAILS(concatenate({huge, huge}), DEVMAT_ERROR_SHAPE, "63 bits");
  if (other_device() != device()) {
    EXPECT_FAILS(concatenate({a, a.to(other_device())}), DEVMAT_ERROR_DEVICE_MISMATCH, "tensors[1]");
  }
}

TEST_P(Gathers, RowsComeInTheOrderAndShapeOfTheIndices) {
  const Shape sources[] = {{9}, {9, 1}, {9, 16}, {9, 3, 2}, {9, 8}};
  for (int round = 0; round < 2 * 13; ++round) {
    const DType dtype = kAllTypes[round % 13];
    const DType index_dtype = kAllTypes[4 + round % 8];
    const Shape& shape = sources[round % 5];
    const int64_t width = element_count(shape) / 9;
    const Values values = suited_to(dtype, draw_values(9 * width));
    Values picks;
    Values expected;
    for (int i = 0; i < 6; ++i) {
      const int64_t pick = draw(is_unsigned(index_dtype) ? 0 : -9, 8);
      picks.push_back(static_cast<double>(pick));
      expected.insert(expected.end(), values.begin() + (pick + 9) % 9 * width,
                      values.begin() + ((pick + 9) % 9 + 1) * width);
    }
    const Tensor t = make(values, shape, dtype);
    const Tensor indices = make(picks, {2, 3}, index_dtype);
    const Tensor result = gather_rows(t, indices);
    EXPECT_EQ(result.ndim(), t.ndim() + 1);
    EXPECT_EQ(values_of(result), expected) << round;
    const Tensor into = scrambled(zeros(result.shape(), dtype, device()));
    gather_rows_into(scrambled(t), scrambled(indices), into);
    EXPECT_EQ(values_of(into), expected) << round;
  }
  EXPECT_EQ(gather_rows(iota({0, 2}), iota({0}, DType::int32)).shape(), (Shape{0, 2}));
  const Tensor order = make({2, 0, 1}, {3}, DType::int64);
  gather_rows_into(order, order, order);
  EXPECT_EQ(values_of(order), (Values{1, 2, 0}));
}

TEST_P(Gathers, AnIndexOutOfRangeIsReportedAndSkipped) {
  const Stream stream(device());
  const Tensor t = iota({3, 2});
  const auto gather_and_wait = [&](const Tensor& indices, const Tensor& into) {
    gather_rows_into(t, indices, into, stream);
    stream.synchronize();
  };
  const Tensor into = full(9, {2, 2}, DType::float32, device());
  EXPECT_FAILS(gather_and_wait(make({1, 3}, {2}, DType::int32), into), DEVMAT_ERROR_INDEX, "index 3", "3 rows");
  EXPECT_EQ(values_of(into), device().is_gpu() ? (Values{2, 3, 9, 9}) : Values(4, 9));
  EXPECT_FAILS(gather_and_wait(make({0, -4}, {2}, DType::int8), into), DEVMAT_ERROR_INDEX, "index -4");
  EXPECT_FAILS(gather_and_wait(tensor<uint64_t>({0, UINT64_MAX}, {2}, device()), into), DEVMAT_ERROR_INDEX,
               "out of range");
  gather_and_wait(make({2, 0}, {2}, DType::int32), into);
  EXPECT_EQ(values_of(into), (Values{4, 5, 0, 1}));
  EXPECT_FAILS(gather_rows(t, iota({1})), DEVMAT_ERROR_DTYPE, "indices is float32");
  EXPECT_FAILS(gather_rows(iota({}), iota({1}, DType::int32)), DEVMAT_ERROR_SHAPE, "no rows");
  EXPECT_FAILS(gather_rows(iota({0}), iota({1}, DType::int32)), DEVMAT_ERROR_INDEX, "no rows");
}

TEST_P(Sequences, RangesFollowNumPy) {
  for (const DType dtype : kAllTypes) {
    if (dtype == DType::boolean) continue;
    EXPECT_EQ(values_of(arange(9, 0, -4, dtype, device())), (Values{9, 5, 1})) << dtype;
  }
  EXPECT_EQ(values_of(arange(-1, 0.1, 0.5, DType::float32, device())), (Values{-1, -0.5, 0}));
  EXPECT_EQ(arange(3, 3, 1, DType::int8, device()).shape(), Shape{0});
  EXPECT_EQ(arange(3, 0, 1, DType::float32, device()).shape(), Shape{0});
  EXPECT_EQ(values_of(arange(-128, 128, 255, DType::int8, device())), (Values{-128, 127}));
  EXPECT_TRUE(values_of(arange(0, 70'001, 1, DType::int32, device())) == values_of(iota({70'001})));
  const Tensor into = scrambled(zeros({2, 2}, DType::int64, device()));
  arange_into(0x1p62, 1, into);
  EXPECT_EQ(into.to_vector<int64_t>(),
            (std::vector<int64_t>{1LL << 62, (1LL << 62) + 1, (1LL << 62) + 2, (1LL << 62) + 3}));
}

TEST_P(Sequences, RangesRefuseWhatTheyCannotHold) {
  EXPECT_FAILS(arange(0, 1, 0, DType::float32, device()), DEVMAT_ERROR_INVALID_ARGUMENT, "steps of 0");
  EXPECT_FAILS(arange(0, kNan, 1, DType::float32, device()), DEVMAT_ERROR_INVALID_ARGUMENT, "nan");
  EXPECT_FAILS(arange(0, kInf, 1, DType::float32, device()), DEVMAT_ERROR_SHAPE, "too many");
  EXPECT_FAILS(arange(0, 2, 0.5, DType::int32, device()), DEVMAT_ERROR_DTYPE, "0.5", "int32");
  EXPECT_FAILS(arange(0, 129, 1, DType::int8, device()), DEVMAT_ERROR_DTYPE, "129 elements", "int8");
  EXPECT_FAILS(arange(1, -2, -1, DType::uint64, device()), DEVMAT_ERROR_DTYPE, "uint64");
  EXPECT_FAILS(arange(0, 2, 1, DType::boolean, device()), DEVMAT_ERROR_DTYPE, "bool");
}

TEST_P(Sequences, IdentityHasOnesOnTheDiagonal) {
  for (const DType dtype : kAllTypes) EXPECT_EQ(values_of(identity(2, dtype, device())), (Values{1, 0, 0, 1})) << dtype;
  EXPECT_EQ(identity(0, DType::float32, device()).shape(), (Shape{0, 0}));
  const Tensor into = scrambled(iota({2, 3}));
  identity_into(into);
  EXPECT_EQ(values_of(into), (Values{1, 0, 0, 0, 1, 0}));
  EXPECT_FAILS(identity(-1, DType::float32, device()), DEVMAT_ERROR_SHAPE, "negative");
  EXPECT_FAILS(identity_into(iota({3})), DEVMAT_ERROR_SHAPE, "(3,)", "matrix");
}

TEST_P(Sequences, UniformNumbersComeFromPhilox) {
  // Random123's known answer for Philox4x32-10 with a counter and a key of 0: 6627e8d5 e169c58d bc57ac4c 9b00dbd8.
  EXPECT_EQ(values_of(uniform(0, 1, 0, {4}, DType::float32, device())),
            (Values{0x0.6627e8p0, 0x0.e169c5p0, 0x0.bc57acp0, 0x0.9b00dbp0}));
  EXPECT_EQ(values_of(uniform(0, 1, 0, {2}, DType::float64, device())),
            (Values{0x0.e169c58d6627e8p0, 0x0.9b00dbd8bc57a8p0}));
}

TEST_P(Sequences, ASeedGivesTheSameNumbersEverywhere) {
  const Seed seed(0x123456789ABCDEF, (1ULL << 34) - 5001);
  for (const DType dtype : kFloatTypes) {
    const Values on_cpu = values_of(uniform(-0.3, 1.7, seed, {10'001}, dtype, cpu()));
    with_thread_counts([&] { EXPECT_TRUE(values_of(uniform(-0.3, 1.7, seed, {10'001}, dtype, device())) == on_cpu); });
    const Values normals = values_of(normal(1, 2, seed, {21}, dtype, cpu()));
    for (int skip = 0; skip < 6; ++skip) {
      const Tensor into = scrambled(zeros({3, 5}, dtype, device()));
      uniform_into(-0.3, 1.7, {seed.value, seed.offset + skip}, into);
      EXPECT_EQ(values_of(into), Values(&on_cpu[skip], &on_cpu[skip + 15])) << dtype;
      normal_into(1, 2, {seed.value, seed.offset + skip}, into);
      EXPECT_TRUE(all_close(values_of(into), Values(&normals[skip], &normals[skip + 15]), 0, 32 * epsilon(dtype)));
    }
    for (const Seed other :
         {Seed(seed.value + (1ULL << 32), seed.offset), Seed(seed.value, seed.offset + (1ULL << 34))}) {
      EXPECT_NE(values_of(uniform(-0.3, 1.7, other, {9}, dtype, device())), Values(&on_cpu[0], &on_cpu[9]));
    }
  }
}

TEST_P(Sequences, UniformNumbersStayBelowTheUpperEnd) {
  for (const DType dtype : kFloatTypes) {
    const double step = epsilon(dtype);
    for (const auto& [low, high] : {std::pair{0.0, 1.0}, {-1.0, 0.0}, {1.0, 1 + 2 * step}, {-1 - 2 * step, -1.0}}) {
      const Values values = values_of(uniform(low, high, 1, {20'000}, dtype, device()));
      const auto [least, most] = std::minmax_element(values.begin(), values.end());
      EXPECT_GE(*least, low) << dtype;
      EXPECT_LT(*most, high) << dtype;
      EXPECT_GE(*most - *least, (high - low) / 2) << dtype;
    }
  }
  EXPECT_EQ(values_of(uniform(2, 2, 1, {2}, DType::float32, device())), (Values{2, 2}));
}

// Kolmogorov and Smirnov's statistic, which exceeds 1.95 once in a thousand samples.
double distance_from(double (*distribution)(double), Values values) {
  std::sort(values.data(), values.data() + values.size());
  const auto count = static_cast<double>(values.size());
  double distance = 0;
  double below = 0;
  for (const double value : values) distance = std::max(distance, std::fabs(distribution(value) - ++below / count));
  return distance * std::sqrt(count);
}

TEST_P(Sequences, RandomNumbersHaveTheirDistributions) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    EXPECT_LT(
        distance_from([](double x) { return (x + 1) / 4; }, values_of(uniform(-1, 3, 5, {20'000}, dtype, device()))),
        1.95);
    const Values values = values_of(normal(3, 2, 5, {20'000}, dtype, device()));
    EXPECT_LT(distance_from([](double x) { return std::erfc((3 - x) / 2 / M_SQRT2) / 2; }, values), 1.95);
    double correlation = 0;  // of the two numbers that come from one pair of words; its deviation is 0.01
    for (size_t i = 0; i < values.size(); i += 2) correlation += (values[i] - 3) * (values[i + 1] - 3) / 4 / 10'000;
    EXPECT_NEAR(correlation, 0, 0.04);
  }
}

TEST_P(Sequences, RandomNumbersRefuseBadParameters) {
  EXPECT_FAILS(uniform(0, 1, 0, {1}, DType::int32, device()), DEVMAT_ERROR_DTYPE, "int32");
  EXPECT_FAILS(uniform(2, 1, 0, {1}, DType::float32, device()), DEVMAT_ERROR_INVALID_ARGUMENT, "low is 2", "high is 1");
  EXPECT_FAILS(uniform(0, 1e5, 0, {1}, DType::float16, device()), DEVMAT_ERROR_INVALID_ARGUMENT, "finite in float16");
  EXPECT_FAILS(uniform(-3e38, 3e38, 0, {1}, DType::float32, device()), DEVMAT_ERROR_INVALID_ARGUMENT, "distance");
  EXPECT_FAILS(normal(0, -1, 0, {1}, DType::float32, device()), DEVMAT_ERROR_INVALID_ARGUMENT, "deviation is -1");
  EXPECT_FAILS(normal_into(0, 1, 0, iota({1}).broadcast({2})), DEVMAT_ERROR_INVALID_ARGUMENT, "overlap");
}

TEST_P(RecordedOperations, ReplayGivesWhatTheCallsGive) {
  const Stream stream(device());
  const Tensor x = zeros({2, 17'000}, DType::float32, device());
  // With temporaries, the workspace and the fault record among them.
  const auto calls = [&] {
    const Tensor y = binary(DEVMAT_BINARY_ADD, x, uniform(0, 1, 3, {17'000}, DType::float32, device(), stream), stream);
    const Tensor line = y.select(0, 1).slice(0, 0, 1500);
    return std::vector<Tensor>{
        cast(tanh(line, stream), DType::float16, stream),
        where(binary(DEVMAT_BINARY_LESS, line, 1, stream), line, arange(0, 1500, 1, DType::float32, device(), stream),
              stream),
        norm(y, {}, stream),
        softmax(y, 1, stream),
        log_softmax(y.slice(1, 0, 5), 0, stream),
        gather_rows(y.transpose(), top_k(y, 3, 1, 0, stream).indices, stream),
        top_k(line, 1500, 0, 0, stream).values,
        concatenate({y.slice(1, 0, 2), identity(2, DType::float32, device(), stream)}, 0, stream)};
  };
  std::vector<Tensor> recorded;
  const Graph graph(stream, [&] { recorded = calls(); });
  for (int round = 0; round < 2; ++round) {
    x.copy_from(make(draw_values(x.size()), x.shape()));
    graph.replay(stream);
    const std::vector<Tensor> direct = calls();
    for (size_t i = 0; i < direct.size(); ++i) EXPECT_TRUE(values_of(recorded[i]) == values_of(direct[i])) << i;
  }
}

}  // namespace
}  // namespace devmat::test
