// Programs that were built against other releases pass structs of other sizes.
#include "support/files.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

// The struct as a later release might declare it.
template <class Struct>
struct Longer {
  Struct known{};
  uint64_t added[2] = {};
};

// `call` succeeds with `valid`, which has this release's size.
template <class Struct, class Call>
void expect_other_sizes_are_handled(const char* name, const Struct& valid, Call call) {
  SCOPED_TRACE(name);
  Longer<Struct> longer{valid};
  longer.known.struct_size = sizeof(longer);
  EXPECT_EQ(call(&longer.known), DEVMAT_OK) << devmat_last_error();
  longer.added[1] = 1;
  EXPECT_STATUS(call(&longer.known), DEVMAT_ERROR_UNSUPPORTED, name, "newer devmat");

  longer.known.struct_size = sizeof(valid);
  EXPECT_EQ(call(&longer.known), DEVMAT_OK) << "what follows the struct was read";
  for (const size_t size : {size_t{0}, sizeof(size_t), sizeof(valid) + 1, size_t{1032}, SIZE_MAX - 7}) {
    longer.known.struct_size = size;
    EXPECT_STATUS(call(&longer.known), DEVMAT_ERROR_INVALID_ARGUMENT, name, "struct_size is " + std::to_string(size));
  }
  if constexpr (requires { valid.reserved; }) {
    Struct dirty = valid;
    dirty.reserved = 7;
    EXPECT_STATUS(call(&dirty), DEVMAT_ERROR_INVALID_ARGUMENT, "reserved is 7");
  }
}

devmat_status try_group(const devmat_group_options* options) {
  const devmat_device device = devmat_cpu();
  devmat_group* group = nullptr;
  const devmat_status status = devmat_group_create(&device, 1, options, &group);
  devmat_group_release(group);
  return status;
}

TEST(Structs, AGroupsMayBeLonger) {
  auto options = detail::blank<devmat_group_options>();
  expect_other_sizes_are_handled("devmat_group_options", options, try_group);

  auto alone = detail::blank<devmat_communicator>();
  alone.size = 1;
  alone.start_sum = [](void*, void*, int32_t, devmat_dtype) { return 0; };
  alone.start_broadcast = [](void*, void*, int32_t, int32_t) { return 0; };
  expect_other_sizes_are_handled("devmat_communicator", alone, [&](const devmat_communicator* given) {
    options.communicator = given;
    return try_group(&options);
  });
}

TEST(Structs, ASavesMayBeLonger) {
  const ScratchFolder folder;
  const std::string path = folder / "none.safetensors";
  expect_other_sizes_are_handled("devmat_save_options", detail::blank<devmat_save_options>(), [&](const auto* given) {
    return devmat_save_named(path.c_str(), nullptr, nullptr, 0, given, nullptr);
  });
}

TEST(Structs, ALayersAndATrainersMayBeLonger) {
  auto layer = detail::blank<devmat_layer_options>();
  layer.kind = DEVMAT_LAYER_RELU;
  layer.device = devmat_cpu();
  expect_other_sizes_are_handled("devmat_layer_options", layer, [](const auto* given) {
    devmat_model* model = nullptr;
    const devmat_status status = devmat_model_create(given, nullptr, &model);
    devmat_model_release(model);
    return status;
  });
  auto options = detail::blank<devmat_trainer_options>();
  options.max_epochs = 1;
  expect_other_sizes_are_handled("devmat_trainer_options", options, [](const auto* given) {
    devmat_trainer* trainer = nullptr;
    const devmat_status status = devmat_trainer_create(given, &trainer);
    devmat_trainer_release(trainer);
    return status;
  });
}

TEST(Structs, AFitsMayBeLonger) {
  const Tensor x = ones({2, 2}, DType::float32, cpu());
  auto data = detail::blank<devmat_data>();
  data.x = data.y = x.handle();
  const devmat_optimizer sgd = optim::SGD(0.1);
  auto options = detail::blank<devmat_fit_options>();
  options.train = &data;
  options.optimizer = &sgd;
  options.batch_size = 2;
  options.loss = DEVMAT_LOSS_MSE;
  const auto fit = [](const devmat_fit_options* given) {
    return devmat_trainer_fit(Trainer().handle(), nn::Linear(2, 2).handle(), given);
  };
  expect_other_sizes_are_handled("devmat_fit_options", options, fit);
  expect_other_sizes_are_handled("devmat_data", data, [&, options](const auto* given) mutable {
    options.train = given;
    return fit(&options);
  });
  expect_other_sizes_are_handled("devmat_optimizer", sgd, [&, options](const auto* given) mutable {
    options.optimizer = given;
    return fit(&options);
  });
}

TEST(Structs, AResultIsFilledToTheCallersSizeAndNoFurther) {
  Longer<devmat_optimizer> longer{{}, {1, 2}};
  const size_t size = sizeof(devmat_optimizer) + sizeof(uint64_t);
  EXPECT_STATUS(devmat_optimizer_init(DEVMAT_OPTIMIZER_ADAMW, 0.5, 8, &longer.known), DEVMAT_ERROR_INVALID_ARGUMENT,
                "struct_size is 8");
  EXPECT_EQ(longer.known.kind, 0);
  check(devmat_optimizer_init(DEVMAT_OPTIMIZER_ADAMW, 0.5, size, &longer.known));
  const devmat_optimizer& o = longer.known;
  EXPECT_EQ(o.struct_size, size);
  EXPECT_EQ(o.kind, DEVMAT_OPTIMIZER_ADAMW);
  EXPECT_EQ((Values{o.learning_rate, o.weight_decay, o.momentum, o.beta1, o.beta2, o.epsilon}),
            (Values{0.5, 0.01, 0, 0.9, 0.999, 1e-8}));
  EXPECT_THAT(longer.added, testing::ElementsAre(0, 2));
}

}  // namespace
}  // namespace devmat::test
