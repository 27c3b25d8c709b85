#include <cmath>
#include <complex>
#include <thread>

#include "support/support.hpp"

namespace devmat::test {
namespace {

using Six = std::array<int64_t, 6>;

DEVMAT_SUITE(Plans);

Values product_of(const Values& a, const Values& b, int64_t m, int64_t n, int64_t k) {
  Values c(m * n);
  for (int64_t i = 0; i < m; ++i) {
    for (int64_t l = 0; l < k; ++l) {
      for (int64_t j = 0; j < n; ++j) c[i * n + j] += a[i * k + l] * b[l * n + j];
    }
  }
  return c;
}

Six strides_of(const Tensor& a, const Tensor& b, const Tensor& c) {
  return {a.strides()[0], a.strides()[1], b.strides()[0], b.strides()[1], c.strides()[0], c.strides()[1]};
}

void* data_of(const Tensor& t) { return devmat_tensor_data(t.handle()); }

TEST_P(Plans, MatchTheReferenceInEveryLayoutAndType) {
  for (int round = 0; round < 160; ++round) {
    const DType dtype = kFloatTypes[round % 4];
    const int64_t longest = round % 5 == 0 ? 70 : 12;
    const int64_t m = draw(1, longest), n = draw(1, longest), k = draw(1, longest);
    const Values x = draw_values(m * k), y = draw_values(k * n), z = draw_values(m * n);
    const double alpha = round % 3 == 0 ? -0.5 : 1;
    const double beta = round % 7 < 3 ? 2 : 0;
    const Tensor a = scrambled(make_on(cpu(), x, {m, k}, dtype));
    const Tensor b = scrambled(make_on(cpu(), y, {k, n}, dtype));
    const Tensor c = scrambled(make_on(cpu(), beta != 0 ? z : Values(m * n, NAN), {m, n}, dtype));
    Values expected = product_of(x, y, m, n, k);
    for (int64_t i = 0; i < m * n; ++i) expected[i] = alpha * expected[i] + beta * z[i];
    Plan(m, n, k, strides_of(a, b, c), dtype, device()).run(alpha, data_of(a), data_of(b), beta, data_of(c));
    ASSERT_TRUE(all_close(values_of(c), expected, epsilon(dtype))) << "round " << round;
  }
}

TEST_P(Plans, ReadOnlyWhatTheyNeed) {
  Values c = {1, 2};
  Plan(1, 2, 3, {3, 1, 2, 1, 2, 1}, DType::float64, device()).run(0, nullptr, nullptr, 3, c.data());
  EXPECT_EQ(c, (Values{3, 6}));
  Plan(1, 2, 0, {0, 1, 2, 1, 2, 1}, DType::float64, device()).run(INFINITY, nullptr, nullptr, -1, c.data());
  EXPECT_EQ(c, (Values{-3, -6}));
  Plan(0, 2, 3, {3, 1, 2, 1, 2, 1}, DType::float64, device()).run(1, nullptr, nullptr, 0, nullptr);
}

// Blocks of one array at random: apart, interleaved or overlapping.
TEST_P(Plans, GiveTheSameResultWhenCOverlapsAnOperand) {
  constexpr int64_t kSide = 40;
  for (int round = 0; round < (device().is_gpu() ? 30 : 600); ++round) {
    const int64_t m = draw(1, 20), n = draw(1, 20), k = draw(1, 20);
    Six strides = {kSide, 1, kSide, 1, kSide, 1};
    int64_t first[3] = {};
    for (int i = 0; i < 3; ++i) {
      if (draw(0, 1) == 1) std::swap(strides[2 * i], strides[2 * i + 1]);
      first[i] = draw(0, 19) * kSide + draw(0, 30);
    }
    Values memory = draw_values(kSide * (kSide + 1));
    Values expected = memory;
    for (int64_t i = 0; i < m; ++i) {
      for (int64_t j = 0; j < n; ++j) {
        for (int64_t l = 0; l < k; ++l) {
          expected[first[2] + i * strides[4] + j * strides[5]] +=
              memory[first[0] + i * strides[0] + l * strides[1]] * memory[first[1] + l * strides[2] + j * strides[3]];
        }
      }
    }
    Plan(m, n, k, strides, DType::float64, device()).run(1, &memory[first[0]], &memory[first[1]], 1, &memory[first[2]]);
    ASSERT_EQ(memory, expected) << "round " << round;
  }
}

TEST_P(Plans, RunOnManyThreadsAtOnce) {
  for (const int64_t side : {5, 70}) {
    const Plan plan(side, side, side, {side, 1, side, 1, side, 1}, DType::float64, device());
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&plan, side, a = draw_values(side * side), b = draw_values(side * side)] {
        Values c(side * side);
        for (int round = 0; round < 3; ++round) plan.run(1, a.data(), b.data(), 0, c.data());
        EXPECT_EQ(c, product_of(a, b, side, side, side));
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
}

TEST_P(Plans, MultiplyMatricesLargerThanTheGpusMemory) {
  if (!device().is_gpu()) GTEST_SKIP() << "the CPU works in place";
  constexpr int64_t kM = 300, kN = 210, kK = 260;
  constexpr int64_t kRoom = 200 << 10;
  const Values x = draw_values(kM * kK), y = draw_values(kK * kN), z = draw_values(kM * kN);
  Values expected = product_of(x, y, kM, kN, kK);
  for (size_t i = 0; i < z.size(); ++i) expected[i] -= z[i];
  for (const DType dtype : {DType::float32, DType::bfloat16}) {
    const Tensor a = make_on(cpu(), x, {kM, kK}, dtype);
    const Tensor b = make_on(cpu(), y, {kK, kN}, dtype).transpose().contiguous().transpose();
    const Tensor c = make_on(cpu(), z, {kM, kN}, dtype);
    const int64_t limit = device().get_int("live_bytes") + kRoom;
    ASSERT_GT((kM * kK + kK * kN + kM * kN) * 2, kRoom);
    device().set_memory_limit(limit);
    check(devmat_device_reset_statistics(device().handle()));
    EXPECT_NO_THROW(
        Plan(kM, kN, kK, strides_of(a, b, c), dtype, device()).run(1, data_of(a), data_of(b), -1, data_of(c)));
    device().set_memory_limit(0);
    EXPECT_LE(device().get_int("peak_bytes"), limit);
    EXPECT_EQ(device().get_int("bytes_out"), kM * kN * (dtype == DType::float32 ? 4 : 2));
    EXPECT_TRUE(all_close(values_of(c), expected, epsilon(dtype)));
  }
}

TEST_P(Plans, RefuseWhatCannotBeRight) {
  const Six rows = {2, 1, 2, 1, 2, 1};
  EXPECT_FAILS(Plan(2, -3, 2, rows, DType::float32, device()), DEVMAT_ERROR_SHAPE, "2, -3 and 2");
  EXPECT_FAILS(Plan(2, 2, 2, rows, DType::int32, device()), DEVMAT_ERROR_DTYPE, "int32");
  EXPECT_FAILS(Plan(2, 3, 2, rows, DType::float32, device()), DEVMAT_ERROR_INVALID_ARGUMENT, "(2, 3)", "overlap");
  EXPECT_FAILS(Plan(2, 2, 2, {2, 1, INT64_MAX, 1, 2, 1}, DType::float32, device()), DEVMAT_ERROR_SHAPE, "B has");
  float memory[13] = {};
  const Plan plan(2, 2, 2, rows, DType::float32, device());
  EXPECT_FAILS(plan.run(1, memory, nullptr, 0, memory + 8), DEVMAT_ERROR_INVALID_ARGUMENT, "b is NULL");
  EXPECT_FAILS(plan.run(1, reinterpret_cast<char*>(memory) + 1, memory, 0, memory + 8), DEVMAT_ERROR_INVALID_ARGUMENT,
               "a is not aligned");
}

TEST(HostGemm, BlocksOfOneArrayAreNotCopied) {
  Values memory(100 * 100, 1);
  const Six strides = {1, 100, 1, 100, 1, 100};
  check(devmat_device_reset_statistics(devmat_cpu()));
  const int64_t before = cpu().get_int("peak_bytes");
  // As in an LU factorisation: the panels beside and above a trailing block.
  check(devmat_host_gemm(60, 60, 40, strides.data(), DEVMAT_FLOAT64, -1, &memory[40], &memory[4000], 1, &memory[4040]));
  EXPECT_EQ(cpu().get_int("peak_bytes"), before);
  EXPECT_EQ(memory[4040], -39);
  EXPECT_EQ(memory[4039], 1);
}

TEST(HostGemm, ComplexOperandsMayHaveAnyStridesAndOverlapC) {
  using Z = std::complex<double>;
  constexpr int64_t kM = 7, kN = 5, kK = 9;
  for (const Six& strides : {Six{20, 2, 3, 21, kN, 1}, Six{-1, 0, 2, -11, 1, kM}}) {
    std::vector<Z> memory(400);
    for (size_t i = 0; i < memory.size(); ++i) memory[i] = {static_cast<double>(i % 7), static_cast<double>(i % 5) - 2};
    std::vector<Z> expected = memory;
    for (int64_t i = 0; i < kM; ++i) {
      for (int64_t j = 0; j < kN; ++j) {
        Z& c = expected[90 + i * strides[4] + j * strides[5]] *= Z(0, 1);
        for (int64_t l = 0; l < kK; ++l) {
          c += Z(2, -1) * std::conj(memory[100 + i * strides[0] + l * strides[1]]) *
               memory[250 + l * strides[2] + j * strides[3]];
        }
      }
    }
    const double factors[] = {2, -1, 0, 1};
    check(devmat_host_gemm_complex(kM, kN, kK, strides.data(), DEVMAT_FLOAT64, DEVMAT_CONJUGATE_A, factors,
                                   &memory[100], &memory[250], &memory[90]));
    EXPECT_EQ(memory, expected);
  }
}

TEST(HostGemm, ATriangleNeedsAUnitStrideAndAFullType) {
  float memory[24] = {};
  const auto multiply = [&](Six strides, devmat_dtype dtype) {
    return devmat_host_gemm_triangle(DEVMAT_TRIANGLE_LOWER, 2, 2, strides.data(), dtype, 1, memory, memory, 0,
                                     memory + 8);
  };
  EXPECT_STATUS(multiply({2, 1, 2, 1, 4, 2}, DEVMAT_FLOAT32), DEVMAT_ERROR_UNSUPPORTED, "(4, 2)");
  EXPECT_STATUS(multiply({2, 1, 2, 1, 2, 1}, DEVMAT_FLOAT16), DEVMAT_ERROR_DTYPE, "float16");
}

}  // namespace
}  // namespace devmat::test
