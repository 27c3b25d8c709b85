// Unless a function needs another, a tensor is a 2 by 2 matrix of float32, and a list has one entry.
#include "values.hpp"

namespace devmat::test {
namespace {

using detail::call;

Tensor matrix(Device device) { return ones({2, 2}, DType::float32, device); }

Tensor valid_tensor(const Variable& v, Device device) {
  if (v.is({"tensor_item*.t"})) return ones({1}, DType::int32, device);
  if (v.is({"quantize.weight"})) return ones({2, 32}, DType::float32, device);
  if (v.is({"attention*.length"})) return ones({}, DType::int32, device);
  if (v.is({"rope*.factors"})) return ones({1}, DType::float32, device);
  if (v.is({"*.condition", "select_by_mask.mask"})) return ones({2, 2}, DType::boolean, device);
  if (v.is({"*_rows*.indices", "rope*.positions"})) return ones({2}, DType::int64, device);
  if (v.is({"top_k_into.indices", "argsort_into.result"})) return ones({2, 2}, DType::int64, device);
  if (v.is({"*.bias", "*_norm*.weight", "reduce_into.result"})) return ones({2}, DType::float32, device);
  return matrix(device);
}

// One linear layer in a sequence. It has gradients, and a forward pass that awaits its backward pass.
devmat_model* new_model(Device device) {
  auto options = detail::blank<devmat_layer_options>();
  options.kind = DEVMAT_LAYER_SEQUENTIAL;
  options.device = device.handle();
  options.inputs = options.outputs = 2;
  options.no_bias = 1;
  auto* model = call<devmat_model*>(devmat_model_create, &options, nullptr);
  options.kind = DEVMAT_LAYER_LINEAR;
  check(devmat_model_append(model, nullptr, nn::Model(options).handle()));
  const Tensor x = matrix(device);
  Tensor::from_call(devmat_model_forward, model, x.handle(), 0, nullptr);
  check(devmat_model_backward(model, x.handle(), 0, nullptr, nullptr));
  Tensor::from_call(devmat_model_forward, model, x.handle(), 0, nullptr);
  return model;
}

devmat_stream* new_stream(const Variable& v, Device device) {
  auto* stream = call<devmat_stream*>(devmat_stream_create, device.handle(), 0);
  if (v.is({"graph_end.*"})) check(devmat_graph_begin(stream));
  return stream;
}

devmat_graph* new_graph(Device device) {
  const Stream stream(device);
  const Tensor x = matrix(device);
  check(devmat_graph_begin(stream.handle()));
  check(devmat_tensor_full_into(2, x.handle(), stream.handle()));
  return call<devmat_graph*>(devmat_graph_end, stream.handle());
}

std::string saved_matrix() {
  return safetensors_bytes(R"({"__metadata__":{"k":"v"},"t":{"dtype":"F32","shape":[2,2],"data_offsets":[0,16]}})",
                           bytes_of<float>({1, 2, 3, 4}));
}

std::string valid_text(const Variable& v, const Call& c) {
  if (v.is({"load.path", "file_open.path"})) return c.folder().write("in.safetensors", saved_matrix());
  if (v.is({"trainer_load.path"})) {
    const std::unique_ptr<devmat_model, void (*)(devmat_model*)> model(new_model(cpu()), devmat_model_release);
    check(devmat_trainer_save(Trainer().handle(), model.get(), (c.folder() / "run.safetensors").c_str()));
    return c.folder() / "run.safetensors";
  }
  if (v.is({"*.path"})) return c.folder() / "out";
  if (v.is({"device_parse.text"})) return "cpu";
  if (v.is({"weight_format_parse.name"})) return "q8_0";
  if (v.is({"device_*.key"})) return "total_memory";
  if (v.is({"trainer_history.key"})) return "train_loss";
  if (v.is({"model_parameter.name", "model_load_state.names"})) return "0.weight";
  return "t";
}

// 0 if the variable is no handle.
Bits valid_handle(const Variable& v, Call& c) {
  const std::string type = v.type.substr(v.type.starts_with("const ") ? strlen("const ") : 0);
  const auto own = [&](auto* handle) { return c.own(type, bits_of(handle)); };
  const Device device = c.device();
  if (type == "devmat_tensor*") return c.own(valid_tensor(v, device));
  if (type == "devmat_stream*") return own(new_stream(v, device));
  if (type == "devmat_event*") return own(call<devmat_event*>(devmat_event_record, Stream(device).handle()));
  if (type == "devmat_graph*") return own(new_graph(device));
  if (type == "devmat_plan*") {
    const int64_t strides[] = {2, 1, 2, 1, 2, 1};
    return own(call<devmat_plan*>(devmat_plan_create, 2, 2, 2, strides, DEVMAT_FLOAT32, device.handle()));
  }
  if (type == "devmat_model*") return own(new_model(device));
  if (type == "devmat_packed*") return own(call<devmat_packed*>(devmat_pack, matrix(device).handle(), nullptr));
  if (type == "struct DLManagedTensorVersioned*") return own(to_dlpack(matrix(device)));
  if (type == "struct DLManagedTensor*") return own(to_dlpack_legacy(matrix(device)));
  if (v.type == "char*") return own(call<char*>(devmat_device_to_string, device.handle()));
  if (type == "devmat_file*") {
    return own(call<devmat_file*>(devmat_file_open, c.folder().write("open.safetensors", saved_matrix()).c_str()));
  }
  if (type == "devmat_group*") {
    const devmat_device only = device.handle();
    return own(call<devmat_group*>(devmat_group_create, &only, 1, nullptr));
  }
  if (type == "devmat_trainer*") {
    auto options = detail::blank<devmat_trainer_options>();
    options.max_epochs = 1;
    options.num_gpus = device.is_gpu() ? 1 : 0;
    return own(call<devmat_trainer*>(devmat_trainer_create, &options));
  }
  return 0;
}

int64_t valid_integer(const Variable& v) {
  if (v.is({"file_open_memory.bytes"})) return static_cast<int64_t>(saved_matrix().size());
  if (v.is({"tensor_*.bytes", "packed_*.bytes"})) return 16;
  if (v.is({"*.m", "*.n"})) return 2;
  if (v.is({"optimizer_init.struct_size"})) return sizeof(devmat_optimizer);
  if (v.is({"*.ndim", "tensor_permute.count", "*.k", "*.stop", "*.inputs", "*.outputs", "*.batch_size"})) return 2;
  if (v.is({"*.count", "*.metadata_count", "*.capacity", "*.dim1", "*.step", "*.size", "*.max_epochs"})) return 1;
  return 0;
}

double valid_double(const Variable& v) {
  if (v.is({"*.low", "*.start"})) return 0;
  return v.is({"*.beta?", "*.momentum"}) ? 0.5 : 1;
}

Bits valid_callback(const Variable& v) {
  if (v.is({"*.start_sum"})) return bits_of(+[](void*, void*, int32_t, devmat_dtype) { return 0; });
  if (v.is({"*.start_broadcast"})) return bits_of(+[](void*, void*, int32_t, int32_t) { return 0; });
  if (v.is({"*.release"})) return bits_of(+[](void*) {});
  return 0;
}

}  // namespace

void make_it_matter(const Variable& v, Call& c) {
  if (v.is({"optimizer.beta?", "optimizer.epsilon"})) c.set("optimizer.kind", DEVMAT_OPTIMIZER_ADAM);
  if (v.is({"communicator.start_*"})) c.set("communicator.size", 2);
}

Bits valid_value(const Variable& v, Call& c) {
  if (const Bits handle = valid_handle(v, c)) return handle;
  if (const std::vector<Field> fields = fields_behind(v.type); !fields.empty()) return c.structure(fields);
  if (v.is({"devmat_device"})) return c.device().handle();
  if (v.is({"quantize.format"})) return DEVMAT_WEIGHT_FORMAT_Q8_0;
  if (v.is({"devmat_loss_kind"})) return DEVMAT_LOSS_MSE;
  if (v.is({"devmat_layer_kind"})) return DEVMAT_LAYER_LINEAR;
  if (v.is({"devmat_format"})) return DEVMAT_FORMAT_SAFETENSORS;
  if (v.is({"devmat_*[a-z]"})) return 1;  // every other family has that code
  if (v.is({"int??_t", "uint??_t", "size_t"})) return bits_of(valid_integer(v));
  if (v.is({"double"})) return bits_of(valid_double(v));
  if (v.is({"*(*"})) return valid_callback(v);
  if (v.is({"const char\\*"})) return c.text(valid_text(v, c));

  if (v.is({"*.shape"})) return c.array(v, 8, {2, 2});
  if (v.is({"plan_create.strides", "host_gemm*.strides"})) return c.array(v, 8, {2, 1, 2, 1, 2, 1});
  // With room on both sides, since a small negative stride is valid.
  if (v.is({"plan_run.?", "host_gemm*.?"})) return c.text(std::string(512, '\0')) + 256;
  if (v.is({"*.factors"})) return c.array(v, 8, {bits_of(1.0), 0, 0, 0});
  if (v.is({"*.strides"})) return c.array(v, 8, {2, 1});
  if (v.is({"*.axes"})) return c.array(v, 4, {0, 1});
  if (v.is({"const devmat_device\\*"})) return c.array(v, 4, {c.device().handle()});
  if (v.is({"const char\\* const\\*"})) return c.array(v, 8, {c.text(valid_text(v, c))});
  if (v.is({"* const\\*"})) return c.array(v, 8, {valid_value({v.type.substr(0, v.type.rfind(' ')), "entry"}, c)});

  if (v.is({"*.context", "*.native"})) return 0;
  if (v.is({"file_open_memory.data"})) return c.text(saved_matrix());
  if (v.is({"tensor_wrap.data"})) {
    const auto* owner = from_bits<devmat_tensor*>(c.own(matrix(c.device())));
    c.device().synchronize();
    return bits_of(devmat_tensor_data(owner));
  }
  if (v.is({"tensor_*.data", "packed_*.data"})) return c.text(std::string(16, '\0'));
  if (v.type.ends_with('*') && !v.type.starts_with("const")) return c.result(v);
  throw std::logic_error("valid_values.cpp has no value for " + v.type + " " + v.name);
}

}  // namespace devmat::test
