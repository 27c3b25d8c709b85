#include <cmath>
#include <thread>

#include "support/support.hpp"

namespace devmat::test {
namespace {

// Row-major batches of m×k times k×n. An operand with one matrix serves the whole batch.
Values product(const Values& a, const Values& b, int64_t batch, int64_t m, int64_t n, int64_t k) {
  Values c(batch * m * n);
  for (size_t at = 0; at < c.size(); ++at) {
    const size_t matrix = at / (m * n);
    const double* row = &a[(matrix * m + at / n % m) * k % a.size()];
    const double* column = &b[matrix * k * n % b.size() + at % n];
    for (int64_t p = 0; p < k; ++p) c[at] += row[p] * column[p * n];
  }
  return c;
}

DEVMAT_SUITE(Matmul);

TEST_P(Matmul, MultipliesInEveryFloatType) {
  for (const DType dtype : kFloatTypes) {
    const Tensor c = matmul(make({1, 2, 3, 4, 5, 6}, {2, 3}, dtype), make({7, 8, 9, 10, 11, 12}, {3, 2}, dtype));
    EXPECT_EQ(c.dtype(), dtype);
    EXPECT_EQ(c.device(), device());
    EXPECT_EQ(values_of(c), (Values{58, 64, 139, 154})) << dtype;
  }
}

TEST_P(Matmul, VectorsFollowNumPy) {
  const Tensor v = make({1, 2}, {2});
  const Tensor dot = matmul(v, v);
  EXPECT_EQ(dot.shape(), Shape{});
  EXPECT_EQ(dot.item(), 5);
  EXPECT_EQ(values_of(matmul(iota({3, 2}), v)), (Values{2, 8, 14}));
  EXPECT_EQ(values_of(matmul(v, iota({2, 3}))), (Values{6, 9, 12}));
  const Tensor batched = matmul(v, iota({2, 2, 3}));
  EXPECT_EQ(batched.shape(), (Shape{2, 3}));
  EXPECT_EQ(values_of(batched), (Values{6, 9, 12, 24, 27, 30}));
  EXPECT_EQ(values_of(matmul(iota({2, 2, 2}), v)), (Values{2, 8, 14, 20}));
}

TEST_P(Matmul, BatchesBroadcast) {
  const Tensor a = make(draw_values(2 * 12), {2, 1, 3, 4});
  const Tensor b = make(draw_values(3 * 20), {3, 4, 5});
  const Tensor c = matmul(a, b);
  ASSERT_EQ(c.shape(), (Shape{2, 3, 3, 5}));
  EXPECT_EQ(values_of(c), product(values_of(a.broadcast({2, 3, 3, 4})), values_of(b), 6, 3, 5, 4));
}

// The drawn values make every sum exact in float32, so the only error is the rounding of a half-type result.
TEST_P(Matmul, AnyLayoutAlphaAndBetaMatchTheReference) {
  for (int round = 0; round < 160; ++round) {
    const auto size = [&] { return draw(0, 3) == 0 ? 1 : draw(2, round % 10 == 0 ? 90 : 20); };
    const int64_t m = size(), n = size(), k = size(), batch = draw(1, 3);
    const DType input = kFloatTypes[round % 4];
    const DType output = item_size(input) == 2 && draw(0, 1) == 0 ? DType::float32 : input;
    const double alpha = Values{1, -0.5, 2}[draw(0, 2)], beta = Values{0, 1, 0.25}[draw(0, 2)];
    const int64_t shared = draw(0, 3);  // 1: one A for the batch; 2: one B
    const Shape a_shape = shared == 1 ? Shape{m, k} : Shape{batch, m, k};
    const Shape b_shape = shared == 2 ? Shape{k, n} : Shape{batch, k, n};
    const Values a = draw_values(element_count(a_shape)), b = draw_values(element_count(b_shape));
    const Values c = draw_values(batch * m * n);
    const auto lay_out = [&](const Tensor& t) { return round % 3 == 0 ? t : scrambled(t); };
    const Tensor result = lay_out(make(c, {batch, m, n}, output));
    gemm(alpha, lay_out(make(a, a_shape, input)), lay_out(make(b, b_shape, input)), beta, result);
    Values expected = product(a, b, batch, m, n, k);
    for (size_t i = 0; i < c.size(); ++i) expected[i] = alpha * expected[i] + beta * c[i];
    ASSERT_TRUE(all_close(values_of(result), expected, epsilon(output) / 2))
        << "round " << round << ": " << batch << " of " << m << "x" << n << "x" << k << " " << input;
  }
}

TEST_P(Matmul, ZeroStridesGiveWhatACopyWould) {
  const Tensor a = make({1, 2, 3}, {3}).broadcast({4, 3});
  const Tensor b = make({1, 10, 100}, {3, 1}).broadcast({3, 2});
  EXPECT_EQ(values_of(matmul(a, b)), Values(8, 321));
}

TEST_P(Matmul, BetaZeroDoesNotReadC) {
  for (const DType dtype : kFloatTypes) {
    const Tensor c = full(NAN, {2, 2}, dtype, device());
    gemm(1, iota({2, 2}, dtype), iota({2, 2}, dtype), 0, c);
    EXPECT_EQ(values_of(c), (Values{2, 3, 6, 11})) << dtype;
  }
}

TEST_P(Matmul, AlphaZeroDoesNotReadAOrB) {
  const Tensor nans = full(NAN, {2, 2}, DType::float32, device());
  const Tensor c = iota({2, 2});
  gemm(0, nans, nans, 2, c);
  EXPECT_EQ(values_of(c), (Values{0, 2, 4, 6}));
}

TEST_P(Matmul, AnInnerSizeOfZeroOnlyScalesC) {
  const Tensor c = iota({2, 2});
  gemm(1, iota({2, 0}), iota({0, 2}), 3, c);
  EXPECT_EQ(values_of(c), (Values{0, 3, 6, 9}));
  EXPECT_EQ(values_of(matmul(iota({2, 0}), iota({0, 3}))), Values(6, 0));
}

TEST_P(Matmul, EmptyOperandsGiveAnEmptyResult) {
  EXPECT_EQ(matmul(iota({0, 3}), iota({3, 2})).shape(), (Shape{0, 2}));
  EXPECT_EQ(matmul(iota({2, 3}), iota({3, 0})).shape(), (Shape{2, 0}));
  EXPECT_EQ(matmul(iota({0, 2, 3}), iota({3, 4})).shape(), (Shape{0, 2, 4}));
}

TEST_P(Matmul, CMayOverlapAOrB) {
  const Values values = draw_values(40 * 40);
  const Tensor t = make(values, {40, 40});
  gemm(1, t, t, 0, t);
  EXPECT_EQ(values_of(t), product(values, values, 1, 40, 40, 40));
}

TEST_P(Matmul, ZeroTimesInfinityIsNaN) {
  const Values c = values_of(matmul(make({0, 1, 1, 1}, {2, 2}), make({INFINITY, 1, 1, 1}, {2, 2})));
  EXPECT_TRUE(all_close(c, {NAN, 1, INFINITY, 2}, 0));
}

TEST_P(Matmul, HalfTypesAccumulateInFloat32) {
  for (const DType dtype : {DType::float16, DType::bfloat16}) {
    EXPECT_EQ(matmul(ones({1, 4096}, dtype, device()), ones({4096, 1}, dtype, device())).item(), 4096) << dtype;
  }
}

TEST_P(Matmul, Float32KeepsAllItsBits) {
  const Tensor a = full(1 + 0x1p-20, {64, 64}, DType::float32, device());
  Values identity(64 * 64);
  for (size_t i = 0; i < identity.size(); i += 65) identity[i] = 1;
  EXPECT_EQ(values_of(matmul(a, make(identity, {64, 64}))), Values(64 * 64, 1 + 0x1p-20));
}

TEST_P(Matmul, MismatchesAreNamedAndChangeNothing) {
  const Tensor a = iota({2, 3});
  const Tensor c = iota({2, 2});
  EXPECT_FAILS(matmul(a, iota({4, 5})), DEVMAT_ERROR_SHAPE,
               "matmul: cannot multiply (2, 3) by (4, 5): inner sizes 3 and 4 differ");
  EXPECT_FAILS(matmul(iota({}), a), DEVMAT_ERROR_SHAPE, "()", "at least 1 dimension");
  EXPECT_FAILS(matmul(iota({2, 1, 1}), iota({3, 1, 1})), DEVMAT_ERROR_SHAPE, "broadcast", "2 and 3");
  EXPECT_FAILS(matmul(a, iota({3, 2}, DType::float64)), DEVMAT_ERROR_DTYPE, "float32", "float64", "devmat_tensor_cast");
  EXPECT_FAILS(matmul(iota({1}, DType::int32), iota({1}, DType::int32)), DEVMAT_ERROR_DTYPE, "int32");
  EXPECT_FAILS(matmul(a, Tensor()), DEVMAT_ERROR_INVALID_ARGUMENT, "b is NULL");
  EXPECT_FAILS(gemm(1, a, iota({3, 3}), 0, c), DEVMAT_ERROR_SHAPE, "(2, 2)", "(2, 3)");
  EXPECT_FAILS(gemm(1, iota({2, 2}, DType::float64), iota({2, 2}, DType::float64), 0, c), DEVMAT_ERROR_DTYPE,
               "float64");
  EXPECT_FAILS(gemm(1, c, c, 0, c.select(0, 0).broadcast({2, 2})), DEVMAT_ERROR_INVALID_ARGUMENT, "overlap");
  EXPECT_EQ(values_of(c), (Values{0, 1, 2, 3}));
}

TEST_P(Matmul, OperandsOnDifferentDevicesAreAnErrorNotACopy) {
  if (other_device() == device()) GTEST_SKIP() << "needs a GPU";
  const Tensor here = iota({2, 2});
  const Tensor there = here.to(other_device());
  EXPECT_FAILS(matmul(here, there), DEVMAT_ERROR_DEVICE_MISMATCH,
               "matmul: a is on " + device().str() + " but b is on " + other_device().str() +
                   "; move one with devmat_tensor_to()");
  EXPECT_FAILS(gemm(1, here, here, 0, there), DEVMAT_ERROR_DEVICE_MISMATCH, "c is on");
  EXPECT_FAILS(matmul(here, here, Stream(other_device())), DEVMAT_ERROR_DEVICE_MISMATCH, "the stream is on");
}

TEST_P(Matmul, EightThreadsMultiplyAtOnce) {
  constexpr int64_t kSize = 112;
  const Values values = draw_values(kSize * kSize);
  const Values expected = product(values, values, 1, kSize, kSize, kSize);
  const Tensor a = make(values, {kSize, kSize});
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&, i] {
      const Stream stream = i % 2 == 0 ? Stream() : Stream(device());
      for (int round = 0; round < 3; ++round) EXPECT_TRUE(values_of(matmul(a, a, stream)) == expected);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace devmat::test
