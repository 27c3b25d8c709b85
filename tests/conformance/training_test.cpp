#include <array>
#include <cmath>

#include "support/support.hpp"

namespace devmat::test {
namespace {

using namespace nn;

DEVMAT_SUITE(Training);

constexpr DType kDouble = DType::float64;

// Central differences of f() by each element of `tensor`.
Values differences(const Tensor& tensor, const std::function<double()>& f) {
  constexpr double kStep = 1e-6;
  Values values = values_of(tensor);
  Values slopes;
  const auto at = [&](double& element, double shift) {
    const double original = std::exchange(element, element + shift);
    tensor.copy_from_host(values.data(), tensor.bytes());
    element = original;
    return f();
  };
  for (double& element : values) slopes.push_back((at(element, kStep) - at(element, -kStep)) / (2 * kStep));
  tensor.copy_from_host(values.data(), tensor.bytes());
  return slopes;
}

Model every_layer(Device device, DType dtype) {
  return Sequential({Linear(3, 4), GELU(), LayerNorm(4), Dropout(0.3), Flatten(), LazyLinear(5), ReLU(),
                     Linear(5, 4, false), Tanh(), LayerNorm(4, 0.1, false), GELUTanh(), ReLU(), Linear(4, 3),
                     Sigmoid()})
      .to(device, dtype)
      .initialize(3);
}

// The differences are taken on the CPU, where the many forward passes are quick.
TEST_P(Training, GradientsMatchFiniteDifferences) {
  for (const Loss kind : {Loss::cross_entropy, Loss::mse}) {
    const Model reference = every_layer(cpu(), kDouble);
    const Tensor x = make_on(cpu(), draw_values(24), {4, 2, 3}, kDouble);
    const Tensor y = kind == Loss::mse ? make_on(cpu(), draw_values(12), {4, 3}, kDouble)
                                       : make_on(cpu(), {2, 0, 1, 2}, {4}, DType::uint8);
    reference(x);
    for (const char* name : {"2.weight", "2.bias", "9.weight"}) {
      reference.parameter(name).copy_from(make(draw_values(4), {4}, kDouble));
    }
    const auto value = [&] { return loss(kind, reference.forward(x, 7), y).value.item(); };

    const Model net = every_layer(device(), kDouble);
    net.load_state_dict(reference.state_dict());
    const LossAndGradient result = loss(kind, net.forward(scrambled(x.to(device())), 7), scrambled(y.to(device())));
    EXPECT_NEAR(result.value.item(), value(), 1e-12);
    EXPECT_TRUE(
        all_close(values_of(net.backward_to_input(scrambled(result.gradient))), differences(x, value), 1e-6, 1e-9));
    for (const auto& [name, parameter] : reference.state_dict()) {
      const Values expected = differences(parameter, value);
      EXPECT_NE(expected, Values(expected.size())) << name;
      EXPECT_TRUE(all_close(values_of(net.gradient(name)), expected, 1e-6, 1e-9)) << name;
    }
  }
}

TEST_P(Training, Float32GradientsOfAWideBatchMatchFloat64s) {
  const auto build = [](Device where) {
    return Sequential({Linear(8, 150), LayerNorm(150), GELU(), Linear(150, 150), ReLU(), Linear(150, 40)})
        .to(where)
        .initialize(1);
  };
  const int64_t rows = device().is_gpu() ? 9 : 301;  // enough for the CPU's threads
  const Values x = draw_values(rows * 8);
  Values labels(rows);
  for (double& label : labels) label = static_cast<double>(draw(0, 39));
  const Model net = build(device());
  const Model reference = build(cpu()).to(cpu(), kDouble);
  for (const auto& [model, dtype] : {std::pair{net, DType::float32}, {reference, kDouble}}) {
    const Tensor output = model.forward(make_on(model.device(), x, {rows, 8}, dtype), 0);
    model.backward(loss(Loss::cross_entropy, output, make_on(model.device(), labels, {rows}, DType::int64)).gradient);
  }
  for (const std::string& name : net.parameter_names()) {
    EXPECT_TRUE(all_close(values_of(net.gradient(name)), values_of(reference.gradient(name)), 1e-4, 1e-6)) << name;
  }
}

// On the CPU, products of this size skip zeros. Small multiples of 1/16 keep every sum exact.
TEST(CpuTraining, SkippingZerosChangesNoResult) {
  std::mt19937 random(1);
  const auto draw = [&](const Shape& shape, unsigned one_in) {
    Values values(element_count(shape));
    for (double& value : values) value = random() % one_in == 0 ? static_cast<double>(random() % 33) / 16 - 1 : 0;
    return make_on(cpu(), values, shape);
  };
  for (const auto& [rows, inputs, outputs] : {std::array<int64_t, 3>{99, 261, 283}, {600, 256, 257}}) {
    const Model net = Sequential({Linear(inputs, outputs), ReLU()});
    net.load_state_dict({{"0.weight", draw({outputs, inputs}, 1)}, {"0.bias", draw({outputs}, 1)}});
    const Tensor x = draw({rows, inputs}, 3);
    const Tensor dy = draw({rows, outputs}, 3);
    const Tensor weight = net.parameter("0.weight");
    EXPECT_EQ(net.forward(x, 0).to_vector<float>(), net(x).to_vector<float>());
    net[0].forward(x, 0);
    EXPECT_EQ(net[0].backward_to_input(dy).to_vector<float>(), matmul(dy, weight).to_vector<float>());
    EXPECT_EQ(net.gradient("0.weight").to_vector<float>(), matmul(dy.transpose(), x).to_vector<float>());

    weight.select(0, -1).select(0, -1).fill(INFINITY);  // which makes NaN of every 0 that it meets
    x.select(0, 5).select(0, 7).fill(NAN);
    EXPECT_TRUE(all_close(values_of(net.forward(x, 0)), values_of(net(x)), 0));
    weight.select(0, -1).fill(0);
    EXPECT_TRUE(all_close(values_of(net.forward(x, 0)), values_of(net(x)), 0));
  }
}

TEST_P(Training, SlopesStayFiniteFarFromZero) {
  for (const Model& layer : {GELU(), GELUTanh(), ReLU()}) {
    layer.forward(make({-3e38, -1e10, -30, 30, 1e10, 3e38}, {6}), 0);
    EXPECT_TRUE(all_close(values_of(layer.backward_to_input(ones({6}, DType::float32, device()))), {0, 0, 0, 1, 1, 1},
                          0, 1e-30))
        << layer;
  }
}

TEST_P(Training, BackwardReplacesOrAccumulates) {
  const Model net = Sequential({Linear(2, 1), LayerNorm(1)}).to(device());
  const Model linear = net[0];
  const auto pass = [&](const Model& model, uint32_t flags) {
    model.forward(make({1, 2, 3, 4}, {2, 2}), 0);
    model.backward(make({1, 10}, {2, 1}), flags);
  };
  pass(linear, DEVMAT_BACKWARD_ACCUMULATE);
  pass(linear, DEVMAT_BACKWARD_ACCUMULATE);
  EXPECT_EQ(values_of(linear.gradient("weight")), (Values{62, 84}));
  pass(net, DEVMAT_BACKWARD_ACCUMULATE);  // a norm of one element passes nothing back
  EXPECT_EQ(values_of(net.gradient("0.bias")), Values{22});
  EXPECT_EQ(values_of(net.gradient("1.bias")), Values{11});
  pass(linear, 0);
  EXPECT_EQ(values_of(net.gradient("0.weight")), (Values{31, 42}));

  linear.forward(iota({0, 2}), 0);
  linear.backward(iota({0, 1}));
  EXPECT_EQ(values_of(linear.gradient("weight")), (Values{0, 0}));
  EXPECT_EQ(values_of(linear.gradient("bias")), Values{0});
}

TEST_P(Training, DropoutKeepsTheMeanAndFollowsItsSeed) {
  const Tensor x = ones({100, 40}, DType::float32, device());
  const Values y = values_of(Dropout(0.75).forward(x, 1));
  const auto kept = std::count(y.begin(), y.end(), 4);
  EXPECT_EQ(kept + std::count(y.begin(), y.end(), 0), 4000);
  EXPECT_NEAR(static_cast<double>(kept), 1000, 110);  // 4 deviations
  EXPECT_EQ(values_of(Dropout(0.75).forward(x.to(cpu()), 1)), y);
  EXPECT_NE(values_of(Dropout(0.75).forward(x, 2)), y);
  EXPECT_EQ(values_of(Dropout(1).forward(x, 1)), Values(4000, 0));
  EXPECT_EQ(values_of(Dropout(0).forward(x, 1)), Values(4000, 1));
}

TEST_P(Training, LossesHaveTheirTextbookValues) {
  const auto entropy = [](const Values& logits, double label) {
    return loss(Loss::cross_entropy, make(logits, {1, 2}), make({label}, {1}, DType::int32));
  };
  EXPECT_EQ(entropy({1e4, 0}, 1).value.item(), 1e4);
  EXPECT_EQ(values_of(entropy({1e4, 0}, 1).gradient), (Values{1, -1}));
  EXPECT_EQ(entropy({1e4, 0}, 0).value.item(), 0);
  EXPECT_EQ(entropy({0, -INFINITY}, 0).value.item(), 0);
  EXPECT_TRUE(std::isnan(entropy({0, NAN}, 0).value.item()));
  EXPECT_NEAR(entropy({-1e30, -1e30}, 0).value.item(), std::log(2), 1e-7);
  const LossAndGradient squared = loss(Loss::mse, make({1, 2, 3, 4}, {2, 2}), make({1, 0, 0, 3}, {2, 2}));
  EXPECT_EQ(squared.value.shape(), Shape{});
  EXPECT_EQ(squared.value.item(), 3.5);
  EXPECT_EQ(values_of(squared.gradient), (Values{0, 1, 1.5, 0.5}));
}

TEST_P(Training, ALabelOutsideTheClassesIsReportedAndTheDeviceStaysUsable) {
  const auto value = [](double label) {
    return loss(Loss::cross_entropy, iota({2, 3}), make({0, label}, {2}, DType::int64)).value.item();
  };
  EXPECT_FAILS(value(3), DEVMAT_ERROR_INDEX, "label 3", "3 classes");
  EXPECT_FAILS(value(-100), DEVMAT_ERROR_INDEX, "label -100");
  EXPECT_NEAR(value(0), std::log(1 + M_E + M_E * M_E), 1e-6);
}

// Each optimiser as its paper writes it, on one number.
struct Reference {
  double w;
  double m = 0;
  double v = 0;

  void step(const devmat_optimizer& o, double g, int t) {
    if (o.kind == DEVMAT_OPTIMIZER_ADAMW) {
      w -= o.learning_rate * o.weight_decay * w;
    } else {
      g += o.weight_decay * w;
    }
    if (o.kind == DEVMAT_OPTIMIZER_SGD) {
      m = o.momentum * m + g;
      w -= o.learning_rate * m;
      return;
    }
    m = o.beta1 * m + (1 - o.beta1) * g;
    v = o.beta2 * v + (1 - o.beta2) * g * g;
    w -= o.learning_rate * m / (1 - std::pow(o.beta1, t)) / (std::sqrt(v / (1 - std::pow(o.beta2, t))) + o.epsilon);
  }
};

TEST_P(Training, OptimisersFollowTheirFormulasAndTheirStateMovesWithTheModel) {
  devmat_optimizer decaying_adam = optim::Adam(0.01);
  decaying_adam.weight_decay = 0.1;
  for (const DType dtype : {DType::float32, kDouble}) {
    // One model for all, since each optimiser must start anew.
    const Model net = Linear(7, 1, false).to(device(), dtype);
    for (const devmat_optimizer& optimizer :
         {optim::SGD(0.1), optim::SGD(0.1, 0.9, 0.05), decaying_adam, optim::AdamW(0.05)}) {
      std::vector<Reference> references;
      for (const double w : values_of(net.parameter("weight"))) references.push_back({w});
      Values expected(7);
      for (int t = 1; t <= 20; ++t) {
        const Values x = draw_values(7);  // which is the gradient too
        net.forward(make_on(net.device(), x, {7}, dtype), 0);
        net.backward(ones({1}, dtype, net.device()));
        if (t % 10 == 5) net.to(t == 5 ? other_device() : device());
        net.step(optimizer);
        for (int i = 0; i < 7; ++i) {
          references[i].step(optimizer, x[i], t);
          expected[i] = references[i].w;
        }
      }
      EXPECT_TRUE(all_close(values_of(net.parameter("weight")), expected, 0, 100 * epsilon(dtype))) << optimizer.kind;
    }
    EXPECT_EQ(net.parameter("weight", DEVMAT_PARAMETER_SECOND_MOMENT).device(), device());
    net.reset_optimizer();
    EXPECT_FAILS(net.parameter("weight", DEVMAT_PARAMETER_FIRST_MOMENT), DEVMAT_ERROR_STATE, "devmat_model_step");
  }
}

TEST_P(Training, ClippingScalesAllGradientsByOneNormWithNoReadBack) {
  const Model net = Linear(2, 1).to(device());
  const auto clipped = [&](double scale, double max_norm) {
    net.forward(make({2, 2}, {2}), 0);
    net.backward(make({scale}, {1}));
    device().reset_statistics();
    const Tensor norm = net.clip_gradients(max_norm);
    EXPECT_EQ(device().get_int("transfers_out") + device().get_int("host_waits"), 0);
    return Values{norm.item(), values_of(net.gradient("weight"))[1], net.gradient("bias").item()};
  };
  EXPECT_EQ(clipped(1, 4), (Values{3, 2, 1}));
  EXPECT_TRUE(all_close(clipped(1, 1.5), {3, 1, 0.5}, 1e-6));
  EXPECT_TRUE(all_close(clipped(1e30, 3), {3e30, 2, 1}, 1e-6));
  EXPECT_EQ(clipped(0, 1), (Values{0, 0, 0}));
}

TEST_P(Training, CallsOutOfOrderOrWithBadArgumentsAreRefused) {
  const Model net = Sequential({Linear(2, 3)}).to(device());
  EXPECT_FAILS(net.step(optim::SGD(1)), DEVMAT_ERROR_STATE, "devmat_model_backward");
  EXPECT_FAILS(net.clip_gradients(1), DEVMAT_ERROR_STATE, "devmat_model_backward");
  EXPECT_FAILS(ReLU().step(optim::SGD(1)), DEVMAT_ERROR_STATE, "no parameters");
  net.forward(iota({4, 2}), 0);
  EXPECT_FAILS(net.backward(iota({3, 4})), DEVMAT_ERROR_SHAPE, "(3, 4)", "(4, 3)");
  net.backward(iota({4, 3}));
  EXPECT_FAILS(net.backward(iota({4, 3})), DEVMAT_ERROR_STATE, "devmat_model_forward");
  net.forward(iota({4, 2}), 0);
  EXPECT_FAILS(net.append(Tanh()).backward(iota({4, 3})), DEVMAT_ERROR_STATE, "grown");
  EXPECT_FAILS(net.step(optim::SGD(-1)), DEVMAT_ERROR_INVALID_ARGUMENT, "learning_rate is -1");
  devmat_optimizer adam = optim::Adam();
  adam.beta1 = 1;
  EXPECT_FAILS(net.step(adam), DEVMAT_ERROR_INVALID_ARGUMENT, "beta1 is 1");
  EXPECT_FAILS(net.clip_gradients(0), DEVMAT_ERROR_INVALID_ARGUMENT, "max_norm");
  EXPECT_FAILS(net.to(device(), DType::float16).forward(iota({4, 2}, DType::float16), 0), DEVMAT_ERROR_DTYPE,
               "float32 or float64");

  EXPECT_FAILS(loss(Loss::mse, iota({4, 1}), iota({4})), DEVMAT_ERROR_SHAPE, "(4, 1)", "(4,)");
  EXPECT_FAILS(loss(Loss::mse, iota({0, 1}), iota({0, 1})), DEVMAT_ERROR_SHAPE, "no mean");
  EXPECT_FAILS(loss(Loss::cross_entropy, iota({4, 3}), iota({4})), DEVMAT_ERROR_DTYPE, "integer");
  EXPECT_FAILS(loss(Loss::cross_entropy, iota({4, 3}), iota({3}, DType::int8)), DEVMAT_ERROR_SHAPE, "(4, 3)", "(3,)");
}

DEVMAT_SUITE(Tape);

TEST_P(Tape, WritesBetweenForwardAndBackwardLeaveTheGradientsRight) {
  const auto gradients = [](const nn::Model& net, bool overwrite) {
    const Tensor x = make({0.5, -1, 2, 0.25}, {2, 2});
    const Tensor out = net.to(device()).initialize(1).forward(x, 0);
    if (overwrite) {
      for (const Tensor& tensor : {x, out}) tensor.fill(-3);
      for (const auto& [name, tensor] : net.state_dict()) tensor.fill(7);
    }
    std::vector<Values> all = {values_of(net.backward_to_input(make({1, 2, 3, 5}, {2, 2})))};
    for (const auto& [name, tensor] : net.state_dict()) all.push_back(values_of(net.gradient(name)));
    return all;
  };
  for (const nn::Model& layer :
       {nn::Sigmoid(), nn::Tanh(), nn::ReLU(), nn::GELU(), nn::LayerNorm(2), nn::Linear(2, 2)}) {
    for (const nn::Model& net : {layer, nn::Sequential({nn::Flatten(), nn::Linear(2, 2), layer, nn::Flatten()})}) {
      EXPECT_EQ(gradients(net, true), gradients(net, false)) << net.str();
    }
  }
}

}  // namespace
}  // namespace devmat::test
