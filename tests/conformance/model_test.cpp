#include <cmath>
#include <numeric>
#include <thread>

#include "support/support.hpp"

namespace devmat::test {
namespace {

using namespace nn;
using Names = std::vector<std::string>;

DEVMAT_SUITE(Models);

// x·wᵀ + b, for rows of x.
Values affine(const Values& x, const Values& w, const Values& b) {
  const size_t inputs = w.size() / b.size();
  Values y;
  for (size_t row = 0; row < x.size() / inputs; ++row) {
    for (size_t i = 0; i < b.size(); ++i) {
      y.push_back(std::inner_product(&x[row * inputs], &x[row * inputs] + inputs, &w[i * inputs], b[i]));
    }
  }
  return y;
}

TEST_P(Models, EachActivationFollowsALinearLayerAsItsFormulaSays) {
  const std::pair<Model, double (*)(double)> cases[] = {
      {ReLU(), [](double v) { return std::max(v, 0.0); }},
      {GELU(), [](double v) { return v * (1 + std::erf(v / std::sqrt(2))) / 2; }},
      {GELUTanh(), [](double v) { return v * (1 + std::tanh(std::sqrt(2 / M_PI) * (v + 0.044715 * v * v * v))) / 2; }},
      {Tanh(), [](double v) { return std::tanh(v); }},
      {Sigmoid(), [](double v) { return 1 / (1 + std::exp(-v)); }},
      {Dropout(0.9), [](double v) { return v; }},
  };
  for (const DType dtype : kFloatTypes) {
    for (const auto& [activation, formula] : cases) {
      const Model net = Sequential({Linear(4, 5), activation}).to(device(), dtype);
      const Values x = draw_values(24);
      Values expected = affine(x, values_of(net.parameter("0.weight")), values_of(net.parameter("0.bias")));
      for (double& value : expected) value = formula(value);
      const Tensor y = net(scrambled(make(x, {2, 3, 4}, dtype)));
      EXPECT_EQ(y.shape(), (Shape{2, 3, 5}));
      EXPECT_EQ(y.device(), device());
      EXPECT_TRUE(all_close(values_of(y), expected, 8 * epsilon(dtype), 8 * epsilon(dtype))) << activation << dtype;
    }
  }
}

TEST_P(Models, LayerNormStandardizesRowsOfAnyWidthAndOffset) {
  for (const DType dtype : kFloatTypes) {
    for (const int64_t width : {1, 7, 75}) {
      const Model norm = LayerNorm(width, 0.25).to(device(), dtype);
      const Values gain = draw_values(width);
      const Values shift = draw_values(width);
      norm.load_state_dict({{"weight", make(gain, {width}, dtype)}, {"bias", make(shift, {width}, dtype)}});
      Values x = draw_values(3 * width);
      Values expected;
      for (auto row = x.begin(); row != x.end(); row += width) {
        const double mean = std::accumulate(row, row + width, 0.0) / static_cast<double>(width);
        const double variance =
            std::inner_product(row, row + width, row, 0.0) / static_cast<double>(width) - mean * mean;
        for (int64_t i = 0; i < width; ++i)
          expected.push_back((row[i] - mean) / std::sqrt(variance + 0.25) * gain[i] + shift[i]);
      }
      for (double& value : x) value += item_size(dtype) > 2 ? 100000 : 0;
      EXPECT_TRUE(all_close(values_of(norm(scrambled(make(x, {3, width}, dtype)))), expected, 0, 32 * epsilon(dtype)))
          << dtype << " " << width;
    }
  }
}

TEST_P(Models, NamesAndLayoutsArePyTorchs) {
  const Model block = Sequential().append("fc1", Linear(3, 4, false)).append("norm", LayerNorm(4));
  const Model net = Sequential({Flatten()}).append("block", block).append(GELU()).append(LazyLinear(2)).to(device());
  EXPECT_EQ(net.parameter_names(),
            (Names{"block.fc1.weight", "block.norm.weight", "block.norm.bias", "3.weight", "3.bias"}));
  EXPECT_EQ(net.parameter("block.fc1.weight").shape(), (Shape{4, 3}));
  EXPECT_EQ(net[1][0].parameter("weight").data(), net.parameter("block.fc1.weight").data());
  EXPECT_EQ(net[-1].device(), device());
  EXPECT_EQ(net.size(), 4);
  EXPECT_EQ(net.str(), R"(Sequential(
  (0): Flatten()
  (block): Sequential(
    (fc1): Linear(3, 4, bias=False)
    (norm): LayerNorm(4, eps=1e-05)
  )
  (2): GELU()
  (3): LazyLinear(2)
))");
  EXPECT_FAILS(net[4], DEVMAT_ERROR_INDEX, "4 layers");
  EXPECT_FAILS(net.parameter("fc1.weight"), DEVMAT_ERROR_NOT_FOUND, "block.fc1.weight");
  EXPECT_FAILS(net.parameter("3.weight"), DEVMAT_ERROR_STATE, "no size yet");
}

TEST_P(Models, ParametersAreWrittenInPlace) {
  const Model layer = Linear(2, 1).to(device());
  const Tensor weight = layer.parameter("weight");
  const Model net = Sequential({layer, ReLU()}).to(device());
  weight.copy_from(make({2, 3}, {1, 2}));
  net.parameter("0.bias").fill(1);
  EXPECT_EQ(values_of(net(make({10, 100}, {2}))), Values{321});
}

TEST_P(Models, ALazyLayerMovesBeforeItHasASize) {
  const Model net = Sequential({Flatten(), LazyLinear(5), ReLU(), Linear(4, 2)}).to(device());
  EXPECT_FAILS(net(iota({2, 3, 4})), DEVMAT_ERROR_SHAPE, "Linear(4, 2)", "(2, 5)");
  EXPECT_EQ(net[1].str(), "LazyLinear(5)");  // a refused batch gives no size

  const Model front = Sequential({net[0], net[1]});
  EXPECT_EQ(front(scrambled(iota({2, 3, 4}))).shape(), (Shape{2, 5}));
  EXPECT_EQ(net.parameter("1.weight").shape(), (Shape{5, 12}));
  EXPECT_EQ(net.parameter("1.weight").device(), device());
  EXPECT_EQ(front(iota({0, 12})).shape(), (Shape{0, 5}));
  EXPECT_FAILS(front(iota({2, 11})), DEVMAT_ERROR_SHAPE, "(2, 11)", "12");
}

TEST_P(Models, SeedsGiveTheSameParametersOnEveryDevice) {
  const auto drawn = [](Device where, uint64_t seed, Init init, const char* name) {
    const Model net = Sequential({Linear(100, 100), LazyLinear(100)}).to(where).initialize(seed, init);
    net(zeros({100}, DType::float32, where));
    return values_of(net.parameter(name));
  };
  const std::pair<Init, double> variances[] = {
      {Init::standard, 1.0 / 300}, {Init::xavier, 0.01}, {Init::kaiming, 0.02}};
  for (const auto& [init, variance] : variances) {
    const Values weight = drawn(device(), 1, init, "1.weight");
    EXPECT_TRUE(all_close(weight, drawn(cpu(), 1, init, "1.weight"), 0, 1e-6));
    EXPECT_NEAR(std::inner_product(weight.begin(), weight.end(), weight.begin(), 0.0) / 1e4, variance, variance / 20);
    EXPECT_NEAR(std::accumulate(weight.begin(), weight.end(), 0.0) / 1e4, 0, 0.005);
    EXPECT_EQ(drawn(device(), 1, init, "1.bias") == Values(100), init != Init::standard);
  }
  EXPECT_NE(drawn(device(), 1, Init::standard, "1.weight"), drawn(device(), 2, Init::standard, "1.weight"));
  EXPECT_NE(drawn(device(), 1, Init::standard, "1.weight"), drawn(device(), 1, Init::standard, "0.weight"));
}

TEST_P(Models, InputOfAnotherDeviceOrDTypeIsRefusedNamingBoth) {
  const Model net = Sequential({Linear(2, 2)}).to(device());
  EXPECT_FAILS(net(make({1, 2}, {2}, DType::float64)), DEVMAT_ERROR_DTYPE, "float64", "float32", "devmat_model_to");
  if (other_device() == device()) return;
  EXPECT_FAILS(net(iota({2}).to(other_device())), DEVMAT_ERROR_DEVICE_MISMATCH, device().str(), other_device().str());
  net.append(Linear(2, 2).to(other_device()));
  EXPECT_FAILS(net(iota({2})), DEVMAT_ERROR_DEVICE_MISMATCH, device().str(), other_device().str(), "devmat_model_to");
  EXPECT_EQ(net.to(device())(iota({2})).device(), device());
}

TEST_P(Models, LoadingSizesLazyLayersAndCastsOnRequest) {
  const Model saved = Sequential({Linear(3, 4), Tanh(), Linear(4, 2)}).to(other_device(), DType::float16);
  const Model net = Sequential({LazyLinear(4), Tanh(), Linear(4, 2)}).to(device());
  const Tensor held = net.parameter("2.weight");
  EXPECT_FAILS(net.load_state_dict(saved.state_dict()), DEVMAT_ERROR_DTYPE, "0.weight", "float16", "DEVMAT_LOAD_CAST");
  EXPECT_EQ(net[0].str(), "LazyLinear(4)");
  net.load_state_dict(saved.state_dict(), DEVMAT_LOAD_CAST);
  EXPECT_EQ(values_of(held), values_of(saved.parameter("2.weight")));
  for (const auto& [name, tensor] : net.state_dict()) {
    EXPECT_EQ(values_of(tensor), values_of(saved.parameter(name)));
    EXPECT_EQ(tensor.dtype(), DType::float32);
    EXPECT_EQ(tensor.device(), device());
  }
}

TEST_P(Models, AMismatchListsEveryNameAndChangesNothing) {
  const Model net = Sequential({Linear(2, 2), Linear(2, 3), LazyLinear(1)}).to(device());
  const Values before = values_of(net.parameter("0.weight"));
  const NamedTensors state = {{"0.weight", iota({2, 2})},
                              {"0.bias", iota({2})},
                              {"1.weight", iota({2, 3})},
                              {"2.weight", iota({2, 3})},
                              {"head.bias", iota({1})}};
  EXPECT_FAILS(net.load_state_dict(state), DEVMAT_ERROR_INVALID_ARGUMENT, R"(missing: "1.bias", "2.bias";)",
               R"(extra: "head.bias";)", R"("1.weight" is (2, 3), not (3, 2))",
               R"("2.weight" is (2, 3), not (1, inputs))");
  EXPECT_FAILS(net[0].load_state_dict({{"weight", iota({2, 2})}, {"bias", iota({3})}}), DEVMAT_ERROR_SHAPE, "(3,)");
  EXPECT_EQ(values_of(net.parameter("0.weight")), before);
}

TEST_P(Models, ItsOwnParametersCanBeLoadedUnderOtherNames) {
  const Model net = Sequential({Linear(2, 2, false), Linear(2, 2, false)}).to(device());
  const Values first = values_of(net.parameter("0.weight"));
  const Values second = values_of(net.parameter("1.weight").transpose());
  net.load_state_dict({{"0.weight", net.parameter("1.weight").transpose()}, {"1.weight", net.parameter("0.weight")}});
  EXPECT_EQ(values_of(net.parameter("0.weight")), second);
  EXPECT_EQ(values_of(net.parameter("1.weight")), first);
}

TEST_P(Models, ManyThreadsPredictWithOneModelFromItsFirstBatchOn) {
  const auto build = [] {
    return Sequential({LazyLinear(8), GELU(), Dropout(), LazyLinear(3)}).to(device()).initialize(5);
  };
  const Model net = build();
  const Tensor x = make(draw_values(24), {4, 6});
  const Values expected = values_of(build()(x));
  std::vector<std::thread> threads(6);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      const Stream stream(device());
      for (int i = 0; i < 10; ++i) EXPECT_EQ(values_of(net(x, stream), stream), expected);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_P(Models, APredictionKeepsNothingAndCanBeRecorded) {
  const Model net = Sequential({LazyLinear(64), Tanh(), Linear(64, 1)}).to(device());
  const Stream stream(device());
  const Tensor x = make(draw_values(512), {256, 2});
  EXPECT_FAILS(Graph(stream, [&] { net(x, stream); }), DEVMAT_ERROR_STATE, "lazy layer");
  const Values expected = values_of(net(x));
  const int64_t live = device().get_int("live_bytes");
  net(x);
  EXPECT_EQ(device().get_int("live_bytes"), live);
  EXPECT_FAILS(net.backward(iota({256, 1})), DEVMAT_ERROR_STATE, "devmat_model_forward");

  Tensor y;
  const Graph graph(stream, [&] { y = net(x, stream); });
  graph.replay(stream);
  EXPECT_EQ(values_of(y), expected);
  EXPECT_FAILS(Graph(stream, [&] { net.forward(x, 0, stream); }), DEVMAT_ERROR_STATE, "a change to a model");
}

TEST(Model, BadLayersAndStructuresAreRefused) {
  EXPECT_FAILS(Linear(0, 3), DEVMAT_ERROR_SHAPE, "inputs is 0");
  EXPECT_FAILS(LazyLinear(-1), DEVMAT_ERROR_SHAPE, "outputs is -1");
  EXPECT_FAILS(Linear(INT64_MAX, INT64_MAX), DEVMAT_ERROR_SHAPE);
  EXPECT_FAILS(Dropout(NAN), DEVMAT_ERROR_INVALID_ARGUMENT, "probability");
  EXPECT_FAILS(LayerNorm(3, -1), DEVMAT_ERROR_INVALID_ARGUMENT, "epsilon is -1");
  EXPECT_FAILS(Model(layer_options(99)), DEVMAT_ERROR_INVALID_ARGUMENT, "99", "DEVMAT_LAYER_");
  EXPECT_FAILS(Model(devmat_layer_options{}), DEVMAT_ERROR_INVALID_ARGUMENT, "struct_size");
  EXPECT_FAILS(LazyLinear(1).to(gpu(10)), DEVMAT_ERROR_NO_DEVICE, "gpu:10");
  EXPECT_FAILS(Linear(1, 1).to(cpu(), DType::int32), DEVMAT_ERROR_DTYPE, "int32");
  EXPECT_FAILS(Flatten()(zeros({3})), DEVMAT_ERROR_SHAPE, "(3,)");

  const Model layer = Linear(2, 2);
  const Model relu = ReLU();
  const Model inner = Sequential();
  const Model net = Sequential({layer, relu, relu, inner});
  EXPECT_FAILS(layer.append(relu), DEVMAT_ERROR_INVALID_ARGUMENT, "Sequential");
  EXPECT_FAILS(net.append("a.b", relu), DEVMAT_ERROR_INVALID_ARGUMENT, "dot");
  EXPECT_FAILS(net.append("1", relu), DEVMAT_ERROR_INVALID_ARGUMENT, "already");
  EXPECT_FAILS(net.append(layer), DEVMAT_ERROR_UNSUPPORTED, "only once");
  EXPECT_FAILS(inner.append(net), DEVMAT_ERROR_INVALID_ARGUMENT, "holds the model");
  EXPECT_EQ(net.size(), 4);
  inner.append(layer);
  EXPECT_FAILS(net.forward(zeros({2}), 0), DEVMAT_ERROR_UNSUPPORTED, "only once");
}

}  // namespace
}  // namespace devmat::test
