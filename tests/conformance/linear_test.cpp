#include <cmath>
#include <thread>

#include "support/support.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(LinearProduct);

double activated(Activation activation, double x) {
  switch (activation) {
    case Activation::relu: return std::max(x, 0.0);
    case Activation::gelu: return x / 2 * (1 + std::erf(x / std::sqrt(2.0)));
    case Activation::gelu_tanh: return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * std::pow(x, 3))));
    case Activation::silu: return x / (1 + std::exp(-x));
    default: return x;
  }
}

Values reference(const Values& x, const Values& weight, const Values& bias, Activation activation) {
  const size_t inputs = weight.size() / bias.size();
  Values y;
  for (size_t row = 0; row < x.size() / inputs; ++row) {
    for (size_t output = 0; output < bias.size(); ++output) {
      double sum = bias[output];
      for (size_t i = 0; i < inputs; ++i) sum += x[row * inputs + i] * weight[output * inputs + i];
      y.push_back(activated(activation, sum));
    }
  }
  return y;
}

// The sums of these values are exact in float32, so only the activation and the last rounding can differ.
TEST_P(LinearProduct, MatchesTheReferenceForAnyDTypeLayoutAndActivation) {
  for (int32_t round = 0; round < 96; ++round) {
    const DType dtype = kFloatTypes[round % 4];
    const auto activation = static_cast<Activation>(round / 4 % 5);
    const int64_t inputs = draw(1, 40);
    const int64_t outputs = draw(1, 70);
    Shape shape(draw(0, 2));
    for (int64_t& size : shape) size = draw(1, 5);
    shape.push_back(inputs);
    const bool has_bias = draw(0, 3) > 0;
    const Values x = draw_values(element_count(shape));
    const Values w = draw_values(outputs * inputs);
    const Values b = has_bias ? draw_values(outputs) : Values(outputs, 0);
    const Tensor input = scrambled(make(x, shape, dtype));
    const Tensor weight = scrambled(make(w, {outputs, inputs}, dtype));
    const Tensor bias = has_bias ? scrambled(make(b, {outputs}, dtype)) : Tensor();
    const Packed packed = Packed::weight(weight);

    shape.back() = outputs;
    const Tensor results[] = {linear(input, weight, bias, activation), linear(input, packed, bias, activation),
                              scrambled(full(NAN, shape, dtype, device())),
                              scrambled(full(NAN, shape, dtype, device()))};
    linear_into(input, weight, bias, activation, results[2]);
    linear_into(input, packed, bias, activation, results[3]);
    for (const Tensor& y : results) {
      ASSERT_EQ(y.shape(), shape);
      ASSERT_TRUE(all_close(values_of(y), reference(x, w, b, activation), epsilon(dtype),
                            dtype == DType::float64 ? 1e-14 : 2e-6))
          << "round " << round << ", result " << &y - results;
    }
  }
}

TEST_P(LinearProduct, GeluIsTheExactFormUnlessTanhIsAskedFor) {
  const Tensor x = make({1, -3}, {2, 1});
  const Tensor one = make({1}, {1, 1});
  // Φ(1) and Φ(-3), from a table of the normal distribution.
  const Values exact = {0.8413447, -3 * 0.001349898};
  EXPECT_TRUE(all_close(values_of(linear(x, one, {}, Activation::gelu)), exact, 0, 1e-6));
  EXPECT_FALSE(all_close(values_of(linear(x, one, {}, Activation::gelu_tanh)), exact, 0, 1e-4));
}

TEST_P(LinearProduct, HalfInputsCanGiveFloat32) {
  const Tensor x = ones({2, 2049}, DType::float16, device());
  const Tensor y = empty({2, 1}, DType::float32, device());
  linear_into(x, x.slice(0, 0, 1), make({0.25}, {1}), Activation::relu, y);
  EXPECT_EQ(values_of(y), (Values{2049.25, 2049.25}));
}

TEST_P(LinearProduct, WithoutInputsTheResultIsTheActivatedBias) {
  const Tensor x = make({}, {2, 0});
  const Tensor bias = make({-1, 2}, {2});
  EXPECT_EQ(values_of(linear(x, x, bias, Activation::relu)), (Values{0, 2, 0, 2}));
  EXPECT_EQ(values_of(linear(x, Packed::weight(x), bias)), (Values{-1, 2, -1, 2}));
  EXPECT_EQ(linear(x.transpose(), iota({3, 2})).shape(), (Shape{0, 3}));
}

TEST_P(LinearProduct, TheResultMayOverlapEveryInput) {
  const Tensor t = make({1, 2, 3, 4}, {2, 2});
  linear_into(t, t, t.select(0, 0), Activation::none, t);
  EXPECT_EQ(values_of(t), (Values{5 + 1, 11 + 2, 11 + 1, 25 + 2}));
}

TEST_P(LinearProduct, APackedOperandIsAPrivateCopyThatThreadsShare) {
  const Values x = draw_values(3 * 50);
  const Values w = draw_values(80 * 50);
  const Tensor a = make(x, {3, 50});
  const Tensor b = make(w, {80, 50}).transpose().contiguous();
  const Packed packed = Packed::operand(b);
  b.fill(NAN);
  Values expected = reference(x, w, Values(80, 0), Activation::none);
  for (double& value : expected) value = 2 * value - 1;
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      const Stream stream(device());
      const Tensor c = ones({3, 80}, DType::float32, device(), stream);
      gemm(2, a, packed, -1, c, stream);
      EXPECT_EQ(values_of(c, stream), expected);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_P(LinearProduct, AGraphKeepsItsPackedOperandAndBiasAlive) {
  const Stream stream(device());
  const Tensor x = ones({1, 3}, DType::float32, device());
  const Tensor y = zeros({1, 40}, DType::float32, device());
  const Graph graph = [&] {
    const Packed packed = Packed::weight(full(2, {40, 3}, DType::float32, device()));
    const Tensor bias = ones({40}, DType::float32, device());
    return Graph(stream, [&] {
      EXPECT_FAILS(Packed::weight(x, stream), DEVMAT_ERROR_STATE, "packing");
      linear_into(x, packed, bias, Activation::none, y, stream);
    });
  }();
  x.fill(5);
  graph.replay(stream);
  EXPECT_EQ(values_of(y), Values(40, 31));
}

TEST_P(LinearProduct, RefusesBadArgumentsAndChangesNothing) {
  const Tensor x = iota({2, 3});
  const Tensor weight = iota({4, 3});
  const Tensor y = ones({2, 4}, DType::float32, device());
  const auto into = [&](const Tensor& input, const Tensor& w, const Tensor& bias) {
    linear_into(input, w, bias, Activation::none, y);
  };
  EXPECT_FAILS(into(x, weight.transpose(), {}), DEVMAT_ERROR_SHAPE, "x is (2, 3)", "weight is (3, 4)");
  EXPECT_FAILS(into(x, iota({3}), {}), DEVMAT_ERROR_SHAPE, "weight is (3,)");
  EXPECT_FAILS(into(x, weight, iota({3})), DEVMAT_ERROR_SHAPE, "bias is (3,)", "(4,)");
  EXPECT_FAILS(into(iota({5, 3}), weight, {}), DEVMAT_ERROR_SHAPE, "(2, 4)", "(5, 4)");
  EXPECT_FAILS(into(x, weight, iota({4}, DType::float64)), DEVMAT_ERROR_DTYPE, "bias", "float64");
  EXPECT_FAILS(into(x, iota({4, 3}, DType::float64), {}), DEVMAT_ERROR_DTYPE, "weight", "float64");
  EXPECT_FAILS(into(x, {}, {}), DEVMAT_ERROR_INVALID_ARGUMENT, "weight", "NULL");
  EXPECT_FAILS(linear_into(x, weight, {}, static_cast<Activation>(99), y), DEVMAT_ERROR_INVALID_ARGUMENT,
               "99 is no activation");
  EXPECT_FAILS(Packed::operand(iota({2, 2}, DType::int32)), DEVMAT_ERROR_DTYPE, "int32");
  EXPECT_FAILS(Packed::operand(iota({2, 2, 2})), DEVMAT_ERROR_SHAPE, "(2, 2, 2)");
  EXPECT_FAILS(gemm(1, x, Packed::operand(weight), 0, y), DEVMAT_ERROR_SHAPE, "(2, 3)", "(4, 3)");
  EXPECT_STATUS(devmat_gemm_packed(1, x.handle(), nullptr, 0, y.handle(), nullptr), DEVMAT_ERROR_INVALID_ARGUMENT,
                "NULL");
  if (other_device() != device()) {
    EXPECT_FAILS(into(x, weight, iota({4}).to(other_device())), DEVMAT_ERROR_DEVICE_MISMATCH, "bias");
    EXPECT_FAILS(linear(x, Packed::weight(weight.to(other_device()))), DEVMAT_ERROR_DEVICE_MISMATCH, "weight");
  }
  devmat_packed_release(nullptr);
  EXPECT_EQ(values_of(y), Values(8, 1));
}

}  // namespace
}  // namespace devmat::test
