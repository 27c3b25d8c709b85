// Vulkan's kernels where the conformance suite's sizes do not reach: past lavapipe's limit of 65,535 iterations, past
// one dispatch, and over the whole range of the functions that they implement themselves.
#include <cmath>

#include "support/support.hpp"

namespace devmat::test {
namespace {

using testing::Each;

class Kernels : public DeviceTest {
 protected:
  static std::vector<DType> real_types() {
    if (gpu(0).get_text("lacks") == "float64") return {DType::float32};
    return {DType::float32, DType::float64};
  }
  static Tensor ones_of(const Shape& shape, DType dtype = DType::float32) { return ones(shape, dtype, gpu(0)); }
  static Tensor spread(const Shape& shape, DType dtype = DType::float32) {
    return ones_of({1}, dtype).broadcast(shape);
  }
};

TEST_F(Kernels, ProductsAddEveryTermOfALongK) {
  for (const auto& [m, n, k] : {std::tuple(1, 1, 3'000'001), {2, 70'000, 40}, {5, 5, 1'100'001}, {70, 70, 9001}}) {
    EXPECT_THAT(values_of(matmul(ones_of({m, k}), ones_of({k, n}))), Each(k)) << m;
  }
  const Tensor across = ones_of({70'001, 64});
  EXPECT_THAT(values_of(matmul(ones_of({1, 70'001}), across)), Each(70'001));
}

TEST_F(Kernels, HalfProductsAtTheEdgesOfATile) {
  for (const auto& [m, n, k] : {std::tuple(17, 64, 32), {65, 33, 100}, {40, 130, 4200}}) {
    const Values a = draw_values(int64_t{m} * k);
    const Values b = draw_values(int64_t{k} * n);
    Values expected(int64_t{m} * n);
    for (int i = 0; i < m * n; ++i) {
      for (int l = 0; l < k; ++l) expected[i] += a[i / n * k + l] * b[l * n + i % n];
    }
    const Tensor left = make_on(gpu(0), a, {m, k}, DType::float16);
    const Tensor right = make_on(gpu(0), b, {k, n}, DType::float16);
    const Tensor c = ones_of({m, n});
    for (const Tensor& layout : {right, right.transpose().contiguous().transpose()}) {
      gemm(1, left, layout, 0, c);
      EXPECT_TRUE(all_close(values_of(c), expected, 0)) << m;
    }
  }
  if (getenv("DEVMAT_TEST_EXPECT_COOPERATIVE") != nullptr) {
    EXPECT_THAT(gpu(0).get_text("gemm"), testing::HasSubstr("cooperative"));
  }
}

TEST_F(Kernels, LongRowsAreTakenWhole) {
  constexpr int64_t kLength = 1'200'003;
  const Tensor row = ones_of({1, kLength});
  row.select(1, kLength - 2).fill(2);
  EXPECT_EQ(sum(row).item(), kLength + 1);
  EXPECT_EQ(argmax(row).item(), kLength - 2);
  EXPECT_THAT(values_of(sum(ones_of({70'001, 20}), 0)), Each(70'001));
  EXPECT_THAT(values_of(top_k(row, 2).indices), testing::ElementsAre(kLength - 2, 0));
  EXPECT_EQ(cumulative_sum(row, 1).select(1, kLength - 1).item(), kLength + 1);
  EXPECT_EQ(prod(row).item(), 2);
  const Tensor count = ones_of({1});
  add_rows(count, zeros({70'001}, DType::int32, gpu(0)), ones_of({70'001}));
  EXPECT_EQ(count.item(), 70'002);
  const double total = kLength - 1 + M_E;
  EXPECT_NEAR(softmax(row).select(1, kLength - 1).item() * total, 1, 1e-6);
  const Tensor label = full(kLength - 2, {1}, DType::int64, gpu(0));
  EXPECT_NEAR(nn::loss(nn::Loss::cross_entropy, row, label).value.item(), std::log(total) - 1, 1e-5);
  const double deviation = std::sqrt((1 - 1.0 / kLength) / kLength + 1e-5);
  EXPECT_NEAR(nn::LayerNorm(kLength).to(gpu(0))(row).select(1, kLength - 2).item() * deviation, 1, 1e-5);
}

TEST_F(Kernels, MoreWorkgroupsThanOneDispatchTakes) {
  constexpr int64_t kBatch = 65'535 + 9;
  const Tensor products = matmul(spread({kBatch, 5, 1}, DType::bfloat16), ones_of({kBatch, 1, 5}, DType::bfloat16));
  EXPECT_THAT(values_of(products.slice(0, kBatch - 20, kBatch)), Each(1));
}

TEST_F(Kernels, FunctionsKeepTheirAccuracyAtEveryScale) {
  struct Function {
    devmat_unary_op op;
    long double (*exact)(long double);
  };
  const Function functions[] = {{DEVMAT_UNARY_EXP, expl},   {DEVMAT_UNARY_LOG, logl}, {DEVMAT_UNARY_SQRT, sqrtl},
                                {DEVMAT_UNARY_TANH, tanhl}, {DEVMAT_UNARY_SIN, sinl}, {DEVMAT_UNARY_COS, cosl}};
  for (const DType dtype : real_types()) {
    const int most = dtype == DType::float32 ? 126 : 1022;
    const double least = std::ldexp(1, -most);  // a device may flush what is smaller
    Values x;
    Values y;
    for (int i = 0; i < 4000; ++i) {
      const int exponent = static_cast<int>(i % 2 == 0 ? draw(-most, most) : draw(-6, 9));
      x.push_back(std::ldexp(static_cast<double>(draw(1 << 23, (1 << 24) - 1)), exponent - 23) * (i % 3 == 0 ? -1 : 1));
      y.push_back(static_cast<double>(draw(-400, 400)) / (i % 5 == 0 ? 1 : 16));
    }
    const Tensor input = make_on(gpu(0), x, {4000}, dtype);
    const auto expect = [&](const Tensor& actual, const std::function<long double(size_t)>& exact) {
      Values expected;
      for (size_t i = 0; i < x.size(); ++i) {
        expected.push_back(dtype == DType::float32 ? static_cast<float>(exact(i)) : static_cast<double>(exact(i)));
      }
      return all_close(values_of(actual), expected, 4 * epsilon(dtype), least);
    };
    for (const Function& f : functions) {
      EXPECT_TRUE(expect(unary(f.op, input), [&](size_t i) { return f.exact(x[i]); })) << dtype << " " << f.op;
    }
    const Tensor powers = binary(DEVMAT_BINARY_POWER, input, make_on(gpu(0), y, {4000}, dtype));
    EXPECT_TRUE(expect(powers, [&](size_t i) { return powl(x[i], y[i]); })) << dtype;
  }
}

}  // namespace
}  // namespace devmat::test
