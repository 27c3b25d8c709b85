// The paths through our copy, fill and GEMM kernels, at the sizes and alignments that choose them. These tests run on
// whatever GPU the process sees, so on real cards too; with DEVMAT_CUBLAS=off, the products are the built-in kernel's.
#include <numeric>

#include "backends/cuda/machine.hpp"

namespace devmat::test {
namespace {

class Kernels : public DeviceTest {
 protected:
  void SetUp() override {
    if (try_gpu(0) != device()) GTEST_SKIP() << "needs a GPU";
  }

  // The same view of the same values on the CPU says what to expect, around the view too.
  void expect_like_the_cpu(const Shape& shape, DType dtype, const std::function<void(const Tensor&)>& change) {
    Values values(element_count(shape));
    for (double& value : values) value = static_cast<double>(draw(0, 100));
    const Tensor expected = make_on(cpu(), values, shape, dtype);
    const Tensor actual = make(values, shape, dtype);
    change(expected);
    change(actual);
    EXPECT_TRUE(all_close(values_of(actual), values_of(expected), 0)) << dtype;
  }

  static void expect_launches(const char* kernel, int64_t count) {
    if (!cuda_double::present()) return;
    EXPECT_EQ(counted(kernel), count);
    reset_counts();
  }
};

constexpr DType kEachSize[] = {DType::uint8, DType::int16, DType::float32, DType::float64};

TEST_P(Kernels, CopyAndFillAtEveryAlignment) {
  for (const DType dtype : kEachSize) {
    for (const int64_t pitch : {48, 49, 50}) {
      for (const int64_t start : {0, 1, 2, 4, 8, 16}) {
        for (const int64_t length : {1, 6, 16, 31}) {
          expect_like_the_cpu({9, pitch}, dtype, [&](const Tensor& x) {
            x.slice(0, 0, 3).slice(1, start, start + length).copy_from(x.slice(0, 4, 7).slice(1, 0, length));
            x.slice(0, 4, 7).slice(1, start, start + length).fill(101);
            x.select(0, 7).slice(0, start, start + length).fill(102);
            x.select(0, 8).slice(0, start, start + length).fill(0);
          });
        }
      }
    }
  }
}

TEST_P(Kernels, TransposesGoThroughTiles) {
  for (const DType dtype : kEachSize) {
    if (cuda_double::present()) reset_counts();
    expect_like_the_cpu({2, 3, 70, 70}, dtype, [](const Tensor& x) {
      const Tensor to = x.select(0, 0);
      const Tensor from = x.select(0, 1);
      to.slice(1, 0, 33).copy_from(from.transpose().slice(1, 0, 33));
      to.slice(1, 33, 70).transpose().copy_from(from.slice(1, 69, INT64_MIN, -1).slice(2, 0, 37));
    });
    expect_launches("kernel:copy_tiled", 2);
  }
}

TEST_P(Kernels, LoopsGoRoundMoreThanOnce) {
  const int64_t rows = device().get_int("multiprocessors") * 40;
  expect_like_the_cpu({3, rows, 1025}, DType::uint8, [](const Tensor& x) {
    x.select(0, 0).copy_from(x.select(0, 1).slice(1, 1024, INT64_MIN, -1));
    x.select(0, 2).slice(1, 0, 1025, 3).fill(7);
  });
}

TEST_P(Kernels, ProductsAtTheEdgesOfBothTiles) {
  for (const DType dtype : kFloatTypes) {
    for (const Shape& size : {Shape{33, 31, 9}, {130, 67, 17}, {128, 257, 8}}) {
      const auto [m, n, k] = std::tuple(size[0], size[1], size[2]);
      // Enough matrices to give every multiprocessor a large tile.
      const int64_t batch = device().get_int("multiprocessors") / 4 + 1;
      const Values a = draw_values(batch * m * k);
      const Values b = draw_values(batch * k * n);
      Values expected = draw_values(batch * m * n);
      const DType output = dtype == DType::float64 ? dtype : DType::float32;
      const Tensor c = scrambled(make(expected, {batch, m, n}, output));
      gemm(2, scrambled(make(a, {batch, m, k}, dtype)), scrambled(make(b, {batch, k, n}, dtype)), -1, c);
      for (int64_t i = 0; i < batch * m * n; ++i) {
        double sum = 0;
        for (int64_t l = 0; l < k; ++l) sum += a[i / n * k + l] * b[(i / n / m * k + l) * n + i % n];
        expected[i] = 2 * sum - expected[i];
      }
      EXPECT_TRUE(all_close(values_of(c), expected, 0)) << dtype << " " << m;
    }
  }
}

TEST_P(Kernels, ProductsOfFewRowsOrSplitAlongK) {
  for (const DType dtype : kFloatTypes) {
    for (const Shape& size :
         {Shape{1, 1, 70001}, {1, 70, 3001}, {300, 2, 129}, {3, 5, 9000}, {9, 20, 2050}, {70, 65, 600}}) {
      const auto [m, n, k] = std::tuple(size[0], size[1], size[2]);
      const Values a = draw_values(m * k);
      const Values b = draw_values(k * n);
      const Values bias = draw_values(n);
      Values expected(m * n);
      for (int64_t i = 0; i < m * n; ++i) {
        for (int64_t l = 0; l < k; ++l) expected[i] += a[i / n * k + l] * b[i % n * k + l];
        expected[i] = std::max(0.0, expected[i] + bias[i % n]);
      }
      const Tensor weight = make(b, {n, k}, dtype);
      for (const Tensor& layout : {weight, weight.transpose().contiguous().transpose(), scrambled(weight)}) {
        const Tensor y = linear(make(a, {m, k}, dtype), layout, make(bias, {n}, dtype), Activation::relu);
        EXPECT_TRUE(all_close(values_of(y), expected, epsilon(dtype))) << dtype << " " << m << " " << n;
      }
    }
  }
}

// Long enough that several blocks share a row.
TEST_P(Kernels, FewLongRowsGiveWhatTheCpuGives) {
  const Shape shape = {2, 40003};
  const Values values = draw_values(element_count(shape));
  const auto results_on = [&](Device where, DType dtype) {
    const Tensor x = make_on(where, values, shape, dtype);
    const Ranked best = top_k(x, 5);
    std::vector<Tensor> results = {sum(x, 1), argmax(x, 1), log_softmax(x), best.values, best.indices};
    if (item_size(dtype) == 2) return results;
    const nn::Model norm = nn::LayerNorm(shape[1]).to(where, dtype);
    results.push_back(norm.forward(x, 0));
    results.push_back(norm.backward_to_input(x * x));
    const auto labels = make_on(where, {40002, 7}, {2}, DType::int64);
    for (const auto& loss : {nn::loss(nn::Loss::cross_entropy, x, labels), nn::loss(nn::Loss::mse, x, x * x)}) {
      results.insert(results.end(), {loss.value, loss.gradient});
    }
    return results;
  };
  for (const DType dtype : kFloatTypes) {
    const std::vector<Tensor> expected = results_on(cpu(), dtype);
    const std::vector<Tensor> actual = results_on(device(), dtype);
    const double tolerance = (item_size(dtype) == 2 ? 1 : 32) * epsilon(dtype);
    for (size_t i = 0; i < actual.size(); ++i) {
      EXPECT_TRUE(all_close(values_of(actual[i]), values_of(expected[i]), tolerance, tolerance)) << dtype << " " << i;
    }
  }
}

TEST_P(Kernels, ABatchBeyondTheGridsSecondDimension) {
  constexpr int64_t kBatch = 65536 + 3;
  Values expected(kBatch);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_TRUE(all_close(values_of(matmul(iota({kBatch, 1, 1}), ones_on(device(), {kBatch, 1, 1}))), expected, 0));
}

INSTANTIATE_TEST_SUITE_P(On, Kernels, testing::Values(gpu(0)), device_name);

}  // namespace
}  // namespace devmat::test
