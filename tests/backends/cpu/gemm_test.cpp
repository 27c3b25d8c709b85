#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "backends/cpu/gemm_check.hpp"
#include "support/sanitizers.hpp"

namespace devmat::cpu {
#ifdef __x86_64__
namespace emulated_avx512 {
const Kernels& kernels(DType input);
}
namespace emulated_avx512bf16 {
const Kernels& kernels(DType input);
}
#endif

namespace test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr DType kFloatTypes[] = {DType::kFloat32, DType::kFloat64, DType::kFloat16, DType::kBFloat16};

// Caches so small that small products cross every kind of block boundary.
constexpr Caches kTinyCaches = {2 << 10, 16 << 10};

// Every set that this processor runs, and AVX-512 on emulated vectors whether it does or not.
struct KernelSet {
  Isa isa;
  bool emulated;
};

std::vector<KernelSet> kernel_sets() {
  std::vector<KernelSet> sets;
  for (const Isa isa : kAllIsas) {
    if (is_supported(isa)) sets.push_back({isa, false});
  }
#ifdef __x86_64__
  sets.push_back({Isa::kAvx512, true});
  sets.push_back({Isa::kAvx512Bf16, true});
#endif
  return sets;
}

class GemmKernels : public testing::TestWithParam<KernelSet> {
 protected:
  static const Kernels& kernels(DType input) {
#ifdef __x86_64__
    if (GetParam().emulated) {
      return GetParam().isa == Isa::kAvx512 ? emulated_avx512::kernels(input) : emulated_avx512bf16::kernels(input);
    }
#endif
    return kernels_for(GetParam().isa, input);
  }

  static Context context(DType input, Caches caches = {}, int32_t threads = 1) {
    return {kernels(input), caches, threads};
  }

  // The bfloat16 set borrows the other dtypes' kernels, which are tested with the set that they come from.
  static bool is_borrowed(DType input) { return GetParam().isa == Isa::kAvx512Bf16 && input != DType::kBFloat16; }
  static DType tested(DType input) { return is_borrowed(input) ? DType::kBFloat16 : input; }

  // The four ways that A and B may lie, as a case's strides.
  static Case transposed(Case c, int32_t which) {
    if ((which & 1) != 0) c.a = {1, c.m, c.m * c.k};
    if ((which & 2) != 0) c.b = {1, c.k, c.k * c.n};
    return c;
  }
};

INSTANTIATE_TEST_SUITE_P(, GemmKernels, testing::ValuesIn(kernel_sets()), [](const auto& set) {
  return (set.param.emulated ? "emulated_" : "") + std::string(to_string(set.param.isa));
});

TEST_P(GemmKernels, RandomProductsMatchTheReference) {
  std::mt19937_64 random(20240607);
  for (int32_t round = 0; round < 1500 / devmat::test::kSampling; ++round) {
    const Case c = round % 10 == 0 ? random_case(random, 2000, 2'000'000) : random_case(random, 200, 100'000);
    const Caches caches = random() % 4 == 0 ? Caches{} : kTinyCaches;
    const auto threads = static_cast<int32_t>(1 + random() % 6);
    if (is_borrowed(c.input)) continue;
    ASSERT_EQ(Trial(c).check(context(c.input, caches, threads)), "")
        << "round " << round << ", " << threads << " threads";
  }
}

// In place, in panels and as dot products: every height, with every width up to the widest tile and one more.
TEST_P(GemmKernels, EveryTileSizeIsRight) {
  for (const DType dtype : {DType::kFloat32, DType::kFloat64, DType::kBFloat16}) {
    const Kernels& set = kernels(dtype);
    if (is_borrowed(dtype) || set.input_size * set.value_depth != set.value_size) continue;
    for (int64_t m = 1; m <= 13; ++m) {
      for (int64_t n = 1; n <= 5 * set.lanes; n += n < set.lanes ? 1 : set.lanes / 2) {
        Case c = {m, n, 7, dtype, dtype == DType::kFloat64 ? dtype : DType::kFloat32};
        c.beta = 0.5;
        c.bias = true;
        ASSERT_EQ(Trial(c).check(context(dtype)), "");
        c.packed = true;
        ASSERT_EQ(Trial(c).check(context(dtype)), "");
        if (n > 5) continue;
        c = transposed({m, n, 42 * set.lanes + 6, c.input, c.output}, 2);
        ASSERT_EQ(Trial(c).check(context(dtype, kTinyCaches)), "");
      }
    }
  }
}

// Every width up to nine vectors, with every height, in each layout of A, B and C.
TEST_P(GemmKernels, TinyProductsAreRightForEveryWidthAndLayout) {
  int32_t index = 0;
  for (const DType dtype : {DType::kFloat32, DType::kFloat64}) {
    const int64_t lanes = kernels(dtype).lanes;
    for (int64_t n = 1; n <= 9 * lanes && !is_borrowed(dtype); n += n <= lanes ? 1 : lanes / 2) {
      for (int64_t m = 1; m <= 17; m += m < 9 ? 1 : 4) {
        ++index;
        Case c = transposed({m, n, 1 + index % 5 + (index % 7 == 0 ? lanes : 0), dtype}, index / 2 % 4);
        c.c = {n + 1, 1, 0};
        if (index % 2 == 0)
          c = {c.n,
               c.m,
               c.k,
               dtype,
               dtype,
               1,
               {c.b.column_stride, c.b.row_stride, 0},
               {c.a.column_stride, c.a.row_stride, 0},
               {1, n + 1, 0}};
        c.alpha = index % 3 == 0 ? -0.5 : 1;
        c.beta = index % 11 < 5 ? 2 : 0;
        c.seed = index;
        c.bias = index % 13 < 3;
        if (index % 17 < 4) c.activation = Activation::kRelu;
        ASSERT_EQ(Trial(c).check(context(dtype)), "");
      }
    }
  }
}

TEST_P(GemmKernels, ATriangleIsRightAndLeavesTheOtherAlone) {
  std::mt19937_64 random(11);
  for (int32_t round = 0; round < 48 / devmat::test::kSampling; ++round) {
    const DType dtype = round % 3 == 0 ? DType::kFloat32 : DType::kFloat64;
    if (is_borrowed(dtype)) continue;
    const auto n = static_cast<int64_t>(1 + random() % 50 + (round % 4 != 0 ? 3 * kernels(dtype).nr : 0));
    Case c = transposed({n, n, static_cast<int64_t>(round % 8 == 1 ? 70 : random() % 12), dtype}, round / 2 % 4);
    if (random() % 2 == 0) c.c = {1, n + 3, 0};
    c.triangle = random() % 2 == 0 ? Triangle::kLower : Triangle::kUpper;
    c.alpha = 0.5;
    c.beta = static_cast<double>(random() % 3);
    const Caches caches = random() % 4 == 0 ? Caches{} : kTinyCaches;
    ASSERT_EQ(Trial(c).check(context(dtype, caches, 1 + round % 3)), "") << "round " << round;
  }
}

TEST_P(GemmKernels, ARowTimesAWideMatrixIsRightForEveryRemainder) {
  for (int64_t k = 3; k <= 20; ++k) {
    Case c = {1, 700 + k, k, k % 2 == 0 ? DType::kFloat32 : DType::kFloat64};
    c.alpha = 0.5;
    c.beta = static_cast<double>(k % 3);
    c.bias = k % 5 == 0;
    ASSERT_EQ(Trial(c).check(context(c.input, kTinyCaches)), "");
  }
}

// How B is walked depends on the rows of A, on whether B fits the caches, and on how far apart its rows are.
TEST_P(GemmKernels, FewRowsAreRightHoweverBLies) {
  int32_t index = 0;
  for (const int64_t m : {2, 6, 7, 9, 13, 15, 18, 19, 31, 55}) {
    for (const int64_t b_row : {150, -150, 512, 1100}) {
      for (const Caches caches : {kTinyCaches, Caches{2 << 10, 128 << 10}}) {
        ++index;
        Case c = {m, 128 + index % 23, 70 + index % 5, tested(index % 3 == 0 ? DType::kFloat64 : DType::kFloat32)};
        if (index % 11 < 4) c = transposed(c, 1);
        c.b = {b_row, 1, 0};
        c.alpha = index % 4 == 1 ? -0.5 : 1;
        c.beta = index % 5 == 2 ? 2 : 0;
        c.bias = index % 7 < 3;
        ASSERT_EQ(Trial(c).check(context(c.input, caches)), "");
        c.packed = true;
        ASSERT_EQ(Trial(c).check(context(c.input, caches)), "");
      }
    }
  }
}

// A B that is not in L2 is prefetched by up to four tiles that unroll along K, and a short K takes another way.
TEST_P(GemmKernels, FewRowsAreRightForEveryRemainderOfK) {
  for (const int64_t m : {11, 25, 58}) {
    for (const int64_t k : {5, 8, 9, 32, 33, 34, 35, 36}) {
      const Case c = {m, 5 * kernels(DType::kFloat32).nr + k % 2, k, tested(DType::kFloat32)};
      ASSERT_EQ(Trial(c).check(context(c.input, {1 << 10, 4 << 10})), "");
    }
  }
}

// A narrow C is computed transposed and stored in pieces, which must not spill into the gaps between its rows.
TEST_P(GemmKernels, ATransposedResultIsRightForEveryRemainder) {
  for (const DType dtype : {tested(DType::kFloat32), tested(DType::kFloat64)}) {
    for (int64_t n = 1; n <= 2 * kernels(dtype).lanes + 1; ++n) {
      for (const int64_t m : {int64_t{5}, 60 + n, 200 + n}) {
        Case c = transposed({m, n, 66, dtype}, 3);
        c.c = {n + 2, 1, 0};
        c.bias = n % 3 == 0;
        ASSERT_EQ(Trial(c).check(context(dtype)), "");
      }
    }
  }
}

TEST_P(GemmKernels, ZeroTimesInfinityIsNanAndSpreadsNoFurther) {
  for (const DType dtype : kFloatTypes) {
    for (int32_t which = 0; which < 4; ++which) {
      for (const int64_t n : {3, 37}) {
        Trial trial(transposed({9, n, 71, dtype}, which));
        trial.a.set(0, 4, 62, 0);
        trial.b.set(0, 62, n - 1, kInfinity);
        trial.a.set(0, 8, 70, -kInfinity);
        ASSERT_EQ(trial.check(context(dtype)), "");
        EXPECT_TRUE(std::isnan(trial.c.get(0, 4, n - 1)));
        EXPECT_TRUE(std::isfinite(trial.c.get(0, 4, n - 2)));
      }
    }
  }
}

TEST_P(GemmKernels, HalfTypesSumInFloat32OverAllOfK) {
  for (const DType dtype : {DType::kFloat16, DType::kBFloat16}) {
    for (const int64_t side : {1, 20}) {
      for (const int32_t threads : {1, 4}) {
        // A sum kept in the half type between blocks would lose every 1 that follows the first term.
        Trial trial({side, side, 4097, dtype});
        trial.a.fill(1);
        trial.b.fill(1);
        for (int64_t j = 0; j < side; ++j) {
          trial.b.set(0, 0, j, 32768);
          trial.b.set(0, 4096, j, -32768);
          trial.b.set(0, 1, j, 2);
        }
        trial.run(context(dtype, kTinyCaches, threads));
        EXPECT_EQ(trial.c.values(), std::vector<double>(side * side, 4096));
      }
    }
  }
}

TEST_P(GemmKernels, WithoutKTheResultIsBetaTimesC) {
  Case c = {3, 19, 0};
  c.alpha = kInfinity;
  Trial zeros(c);
  zeros.run(context(c.input));
  EXPECT_EQ(zeros.c.values(), std::vector<double>(57, 0));
  c.beta = -2;
  Trial scaled(c);
  scaled.c.fill(1.5);
  scaled.run(context(c.input));
  EXPECT_EQ(scaled.c.values(), std::vector<double>(57, -3));
}

TEST_P(GemmKernels, ActivationsAreAccurateOverTheirWholeRange) {
  for (const Activation activation : {Activation::kRelu, Activation::kGelu, Activation::kGeluTanh, Activation::kSilu}) {
    constexpr int64_t kPoints = 4001;
    Case c = {1, kPoints + 5, 0};
    c.beta = 1;
    c.activation = activation;
    Trial trial(c);
    for (int64_t j = 0; j < kPoints; ++j) trial.c.set(0, 0, j, static_cast<double>(j - (kPoints >> 1)) / 128);
    const double extremes[] = {kInfinity, -kInfinity, 0x1p127, -0x1p127, std::nan("")};
    for (int64_t j = 0; j < 5; ++j) trial.c.set(0, 0, kPoints + j, extremes[j]);
    const std::vector<double> x = trial.c.values();
    trial.run(context(c.input));
    const std::vector<double> y = trial.c.values();
    for (int64_t j = 0; j < kPoints; ++j) {
      // Rounding x² costs the negative tail a relative error that grows with it. The reference's 1 + tanh cancels.
      const double expected = reference_activation(activation, x[j]);
      const double relative = 1e-6 * (x[j] < -1 ? x[j] * x[j] : 1);
      ASSERT_NEAR(y[j], expected, relative * std::abs(expected) + (activation == Activation::kGelu ? 1e-36 : 1e-14))
          << x[j];
    }
    EXPECT_EQ(std::vector(y.begin() + kPoints, y.end() - 1), (std::vector<double>{kInfinity, 0, 0x1p127, 0}));
    EXPECT_TRUE(std::isnan(y.back()));
  }
}

}  // namespace
}  // namespace test
}  // namespace devmat::cpu
