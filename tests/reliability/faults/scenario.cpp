#include "reliability/faults/scenario.hpp"

#include <cstring>

namespace devmat::test {
namespace {

using HeldTensor = Held<devmat_tensor>;
using HeldStream = Held<devmat_stream>;

constexpr int64_t kShape[] = {2, 2};
constexpr float kValues[] = {1, -2, 3, 4};

HeldTensor matrix_on(Run& run, devmat_device device, devmat_stream* stream = nullptr) {
  return run.make(devmat_tensor_from_host, +kValues, sizeof(kValues), +kShape, 2, DEVMAT_FLOAT32, device, stream);
}

HeldStream stream_on(Run& run, devmat_device device) {
  return run.make<devmat_stream>(devmat_stream_create, device, 0U);
}

void transfers(Run& run, const Place& place) {
  const HeldStream stream = stream_on(run, place.device);
  const HeldTensor x = matrix_on(run, place.device, stream);
  run.note(run.make(devmat_tensor_clone, run.make(devmat_tensor_transpose, x, 0, 1), place.other, nullptr), nullptr);

  const HeldTensor pinned = run.make(devmat_tensor_empty_pinned, +kShape, 2, DEVMAT_FLOAT32, place.device);
  run.call(devmat_tensor_copy_into, x, pinned, stream);
  run.call(devmat_event_synchronize, run.make<devmat_event>(devmat_event_record, stream));
  run.note(pinned, nullptr);

  void* data = nullptr;
  static constinit int releases = 0;  // it may outlive a stage that fails
  releases = 0;
  const auto count = +[](void*) { ++releases; };
  run.call(devmat_tensor_access, x, DEVMAT_ACCESS_READ, stream, &data);
  run.note(
      run.make(devmat_tensor_wrap, data, +kShape, nullptr, 2, DEVMAT_FLOAT32, place.device, 0U, count, nullptr, stream),
      stream);
  for (int i = 0; i < 2; ++i) run.call(devmat_device_synchronize, place.device);  // a release may miss the first
  run.note(releases);

  run.as_one([&] {
    DLManagedTensorVersioned* lent = nullptr;
    run.call(devmat_tensor_to_dlpack, x, 0U, stream, &lent);
    try {
      const HeldTensor back = run.make(devmat_tensor_from_dlpack, lent, stream);
      lent = nullptr;
      run.note(static_cast<double>(strlen(run.make<char>(devmat_tensor_to_string, back, stream))));
    } catch (const Run::Failed&) {
      devmat_dlpack_release(lent);
      throw;
    }
  });
}

void products(Run& run, const Place& place) {
  const HeldStream own = stream_on(run, place.device);
  const HeldStream wrapped = run.make<devmat_stream>(devmat_stream_wrap, place.device, devmat_stream_native(own));
  const HeldTensor a = matrix_on(run, place.device);
  const HeldTensor c = run.make(devmat_matmul, a, a, wrapped);
  run.call(devmat_gemm, 1.0, a, c, 1.0, c, wrapped);  // done twice, it would give another result
  run.note(c, nullptr);

  const HeldTensor half = run.make(devmat_tensor_cast, a, DEVMAT_FLOAT16, wrapped);
  const auto packed = run.make<devmat_packed>(devmat_pack_weight, half, wrapped);
  const HeldTensor bias = run.make(devmat_tensor_select, half, 0, 0);
  const HeldTensor y = run.make(devmat_linear_packed, half, packed, bias, DEVMAT_ACTIVATION_GELU, own);
  run.note(run.make(devmat_tensor_cast, y, DEVMAT_FLOAT32, own), own);
}

// Large enough for the CPU's threads, its scratch memory and its cache of blocks.
void large_product(Run& run, const Place&) {
  constexpr int64_t kLarge[] = {300, 300};
  run.call(devmat_set_num_threads, 3);
  const HeldTensor a = run.make(devmat_tensor_ones, +kLarge, 2, DEVMAT_FLOAT32, devmat_cpu(), nullptr);
  const HeldTensor c = run.make(devmat_matmul, a, run.make(devmat_tensor_transpose, a, 0, 1), nullptr);
  run.note(run.make(devmat_reduce, DEVMAT_REDUCE_MIN, c, nullptr, 0, 0U, nullptr), nullptr);
}

void operations(Run& run, const Place& place) {
  const HeldTensor x =
      run.make(devmat_tensor_normal, 0.0, 1.0, 7U, 0U, +kShape, 2, DEVMAT_FLOAT32, place.device, nullptr);
  run.call(devmat_binary_into, DEVMAT_BINARY_ADD, x, run.make(devmat_tensor_transpose, x, 0, 1), x, nullptr);
  const std::array<const devmat_tensor*, 2> parts = {x, x};
  const HeldTensor joined = run.make(devmat_concatenate, parts.data(), 2, 0, nullptr);
  const HeldTensor rows = run.make(devmat_tensor_arange, 3.0, 0.0, -2.0, DEVMAT_INT64, place.device, nullptr);
  const HeldTensor soft = run.make(devmat_softmax, run.make(devmat_gather_rows, joined, rows, nullptr), 0, nullptr);
  HeldTensor best;
  HeldTensor places;
  run.call(devmat_top_k, soft, 1, 1, 0U, nullptr, best.out(), places.out());
  run.note(run.make(devmat_reduce, DEVMAT_REDUCE_NORM, best, nullptr, 0, 0U, nullptr), nullptr);
}

void graphs(Run& run, const Place& place) {
  const HeldStream stream = stream_on(run, place.device);
  const HeldTensor a = matrix_on(run, place.device);
  const HeldTensor sum = run.make(devmat_tensor_zeros, +kShape, 2, DEVMAT_FLOAT32, place.device, stream);
  Held<devmat_graph> graph;
  run.as_one([&] {
    const HeldStream recorder = stream_on(run, place.device);
    run.call(devmat_graph_begin, recorder);
    run.call(devmat_binary_into, DEVMAT_BINARY_ADD, sum, run.make(devmat_matmul, a, a, recorder), sum, recorder);
    run.call(devmat_graph_end, recorder, graph.out());
  });
  run.call(devmat_graph_replay, graph, stream);
  run.call(devmat_graph_replay, graph, nullptr);
  run.note(sum, stream);
}

void files(Run& run, const Place& place) {
  const HeldTensor x = matrix_on(run, place.device);
  run.call(devmat_save, place.npy.c_str(), x, nullptr);
  run.note(run.make(devmat_load, place.npy.c_str(), nullptr, place.device, nullptr), nullptr);

  const char* const name = "a name that is too long for a string to hold in itself";
  const devmat_tensor* const tensor = x;
  for (const std::string* path : {&place.npz, &place.safetensors}) {
    devmat_save_options options{};
    options.struct_size = sizeof(options);
    options.compress = path == &place.npz ? 1 : 0;
    options.metadata_keys = options.metadata_values = &name;
    options.metadata_count = 1 - options.compress;
    run.call(devmat_save_named, path->c_str(), &name, &tensor, 1, &options, nullptr);
    const auto file = run.make<devmat_file>(devmat_file_open, path->c_str());
    run.note(run.make(devmat_file_load_all, file, 1, place.device, nullptr), nullptr);
  }
}

// Its first layer gets its size from a batch or a checkpoint.
Held<devmat_model> new_model(Run& run) {
  devmat_layer_options options{};
  options.struct_size = sizeof(options);
  options.kind = DEVMAT_LAYER_SEQUENTIAL;
  options.device = devmat_cpu();
  options.outputs = 2;
  auto model = run.make<devmat_model>(devmat_model_create, &options, nullptr);
  for (const devmat_layer_kind kind : {DEVMAT_LAYER_LAZY_LINEAR, DEVMAT_LAYER_TANH}) {
    options.kind = kind;
    run.call(devmat_model_append, model, nullptr, run.make<devmat_model>(devmat_model_create, &options, nullptr));
  }
  return model;
}

Held<devmat_trainer> new_trainer(Run& run, int32_t gpus) {
  const devmat_trainer_options options{sizeof(options), 1, gpus, 1.0, 5, nullptr};
  return run.make<devmat_trainer>(devmat_trainer_create, &options);
}

void fit(Run& run, devmat_trainer* trainer, devmat_model* model) {
  const HeldTensor x = matrix_on(run, devmat_cpu());
  const HeldTensor labels = run.make(devmat_tensor_arange, 0.0, 2.0, 1.0, DEVMAT_INT64, devmat_cpu(), nullptr);
  devmat_optimizer optimizer{};
  run.call(devmat_optimizer_init, DEVMAT_OPTIMIZER_ADAM, 0.1, sizeof(optimizer), &optimizer);
  const devmat_data data{sizeof(data), x, labels, nullptr, nullptr, nullptr};
  devmat_fit_options options{};
  options.struct_size = sizeof(options);
  options.train = &data;
  options.optimizer = &optimizer;
  options.batch_size = 2;
  options.loss = DEVMAT_LOSS_CROSS_ENTROPY;
  run.call(devmat_trainer_fit, trainer, model, &options);
}

void note_weight(Run& run, const devmat_model* model, devmat_parameter_part part) {
  run.note(run.make(devmat_model_parameter, model, +"0.weight", part), nullptr);
}

void resuming(Run& run, const Place& place) {
  const auto model = new_model(run);
  run.call(devmat_model_to, model, place.device, 0, nullptr);
  run.call(devmat_trainer_load, new_trainer(run, 0), model, place.checkpoint.c_str(), 0U);
  note_weight(run, model, DEVMAT_PARAMETER_SECOND_MOMENT);
  run.note(run.make(devmat_model_predict, model, matrix_on(run, place.device), nullptr), nullptr);
}

template <uint32_t kFlags>
void collectives(Run& run, const Place& place) {
  const std::array devices = {place.device, place.other};
  const int32_t count = place.device == place.other ? 1 : 2;
  run.as_one([&] {
    // Collects the reports of a collective that was given up.
    for (int32_t i = 0; run.has_failed() && i < count; ++i) devmat_device_synchronize(devices[i]);
    const devmat_group_options options{sizeof(options), nullptr, 60, kFlags, 0};
    const HeldTensor first = matrix_on(run, place.device);
    const HeldTensor second = matrix_on(run, place.other);
    const std::array<devmat_tensor*, 2> tensors = {first, second};
    run.call(devmat_group_all_reduce, run.make<devmat_group>(devmat_group_create, devices.data(), count, &options),
             tensors.data(), count, nullptr);
    run.note(second, nullptr);
  });
}

constexpr Stage kStages[] = {{"transfers", transfers},
                             {"products", products},
                             {"large_product", large_product},
                             {"operations", operations},
                             {"graphs", graphs},
                             {"files", files},
                             {"training", train},
                             {"resuming", resuming},
                             {"collectives", collectives<0>},
                             {"collectives_by_copies", collectives<DEVMAT_GROUP_NO_NCCL>}};

}  // namespace

std::span<const Stage> scenario() { return kStages; }

void train(Run& run, const Place& place) {
  run.call(devmat_device_synchronize, place.device);  // or the trainer would do without a card that fails to start
  run.as_one([&] {
    const auto model = new_model(run);
    const auto trainer = new_trainer(run, place.device == devmat_cpu() ? 0 : 1);
    fit(run, trainer, model);
    note_weight(run, model, DEVMAT_PARAMETER_VALUE);
    run.call(devmat_trainer_save, trainer, model, place.checkpoint.c_str());
  });
}

}  // namespace devmat::test
