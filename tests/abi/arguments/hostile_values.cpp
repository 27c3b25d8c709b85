#include <cfloat>
#include <cmath>

#include "values.hpp"

namespace devmat::test {
namespace {

using Hostile = std::vector<HostileValue>;
using enum Outcome;

Outcome refused_if(bool refused) { return refused ? kRefused : kEither; }

template <class T>
void add(Hostile& all, Outcome expected, std::initializer_list<T> values) {
  for (const T value : values) all.push_back({std::to_string(value), expected, [=](Call&) { return bits_of(value); }});
}

// What the headers say may be NULL. Every other pointer must not be.
bool is_optional(const Variable& v) {
  if (v.is({"*_release*.*", "*_retain.*", "*_abort.*"})) return true;
  if (v.is({"attention*.mask", "attention*.length", "*_norm*.weight", "rope*.factors"})) return true;
  if (v.is({"plan_create.strides", "host_gemm*.strides"})) return false;
  if (v.is({"*.stream"})) return !v.is({"stream_*.*", "event_record.*", "graph_begin.*", "graph_end.*"});
  return v.is({"*.bias",           "*.strides",      "*.streams",          "*.streams_0",
               "*.context",        "*.native",       "*.release",          "*.poll",
               "*.describe",       "*.batch",        "*.progress",         "*.validation",
               "*_options.group",  "*.communicator", "save_named.options", "group_create.options",
               "load.name",        "file_*.name",    "model_append.name",  "loss.gradient",
               "*.input_gradient", "*.norm"});
}

void add_texts(Hostile& all, const Variable& v) {
  const auto add_text = [&](const char* name, Outcome expected, const std::string& text) {
    const bool path = v.is({"*.path"}) && !text.empty();
    all.push_back({name, expected, [=](Call& c) { return c.text(path ? c.folder() / (text + "/file") : text); }});
  };
  const bool is_new = v.is({"model_append.name", "save_*.names_0", "save_*.metadata_*"});
  add_text("empty", refused_if(!is_new), "");
  add_text("unknown", is_new ? kAccepted : kRefused, "unknown {} %s %n");
  add_text("a megabyte long", refused_if(!is_new), std::string(size_t{1} << 20, 'x'));
  add_text("not UTF-8", kRefused, "\xff\xc0\x1b[2J");
}

// They suit some calls, so they need only be survived.
void add_tensors(Hostile& all) {
  const auto add_tensor = [&](const char* name, Tensor (*make)(Device)) {
    all.push_back({name, kEither, [=](Call& c) { return c.own(make(c.device())); }});
  };
  add_tensor("without dimensions", [](Device d) { return ones({}, DType::float32, d); });
  add_tensor("without elements", [](Device d) { return ones({0, 2}, DType::float32, d); });
  add_tensor("huge, without elements", [](Device d) { return ones({int64_t{1} << 50, 0}, DType::float32, d); });
  add_tensor("of the most dimensions", [](Device d) { return ones({1, 1, 1, 1, 1, 1, 2, 2}, DType::float32, d); });
  add_tensor("of bool", [](Device d) { return ones({2, 2}, DType::boolean, d); });
  add_tensor("of uint64", [](Device d) { return full(0x1p63, {2, 2}, DType::uint64, d); });
  add_tensor("of repeats", [](Device d) { return ones({}, DType::float32, d).broadcast({2, 2}); });
  add_tensor("elsewhere", [](Device d) { return ones({2, 2}, DType::float32, d.is_gpu() ? cpu() : try_gpu(0)); });
}

Hostile pointers(const Variable& v) {
  Hostile all = {{"NULL", is_optional(v) ? kAccepted : kRefused, [](Call&) { return Bits{0}; }}};
  if (v.is({"const char\\*"})) add_texts(all, v);
  if (v.is({"*devmat_tensor\\*"})) add_tensors(all);
  if (v.is({"*devmat_stream\\*"})) {
    all.push_back({"another device's", kEither, [](Call& c) {
                     const Device other = c.device().is_gpu() ? cpu() : try_gpu(0);
                     const auto* stream = detail::call<devmat_stream*>(devmat_stream_create, other.handle(), 0);
                     return c.own("devmat_stream*", bits_of(stream));
                   }});
  }
  return all;
}

template <class T>
Hostile signed_integers(const Variable& v) {
  using limits = std::numeric_limits<T>;
  const bool any = v.is({"*.strict", "*.compress", "*.no_*", "*.resume", "*.start", "*.stop", "*.step", "*.strides_0"});
  const bool from_the_end = v.is({"*.axis", "*.axes_0", "*.dim?", "tensor_select.index", "model_layer.index",
                                  "tensor_reshape.shape_0", "model_parameter_name.index"});
  const bool unbounded = v.is({"*.capacity", "*.max_epochs", "*.num_gpus", "*.batch_size", "gpu.index"});
  Hostile all;
  add<T>(all, kEither, {0});
  add<T>(all, refused_if(!any && !from_the_end), {-1});
  add<T>(all, refused_if(!any), {limits::min()});
  add<T>(all, refused_if(!any && !unbounded), {limits::max()});
  if constexpr (sizeof(T) == 8) {
    const bool callers_memory = v.is({"tensor_wrap.shape_0"});
    add<T>(all, refused_if(!any && !unbounded && !callers_memory), {T{1} << 50});  // fits all but memory
  }
  return all;
}

}  // namespace

Hostile hostile_values(const Variable& v) {
  if (v.type.find('*') != std::string::npos) return pointers(v);
  if (v.is({"int32_t"})) return signed_integers<int32_t>(v);
  if (v.is({"int64_t"})) return signed_integers<int64_t>(v);
  Hostile all;
  if (v.is({"devmat_device"})) {
    add<devmat_device>(all, kRefused, {DEVMAT_DEVICE_INVALID});
    const bool only_a_name = v.is({"device_to_string.*", "device_index.*"});
    add<devmat_device>(all, refused_if(!only_a_name), {devmat_gpu(1000), devmat_gpu(INT32_MAX), UINT32_MAX});
  } else if (v.is({"devmat_*"})) {
    add<int32_t>(all, kEither, {0});
    add<int32_t>(all, kRefused, {-1, 1000, INT32_MIN, INT32_MAX});
  } else if (v.is({"*.flags", "*.reserved"})) {
    add<uint32_t>(all, kRefused, {1U << 8, 1U << 31, UINT32_MAX});
  } else if (v.is({"uint64_t"})) {
    add<uint64_t>(all, kAccepted, {uint64_t{1} << 63, UINT64_MAX});
  } else if (v.is({"size_t"})) {
    const bool a_bound = v.is({"best_device.*", "*_limit.*"});
    add<size_t>(all, a_bound ? kEither : kRefused, {0, 1, SIZE_MAX / 2 + 1, SIZE_MAX});
  } else if (v.is({"double"})) {
    const bool a_setting = v.is({"optimizer.*", "*.max_norm", "*_clip_val", "*.timeout", "*.deviation"});
    add<double>(all, refused_if(a_setting), {-1, -INFINITY, NAN});
    add<double>(all, kEither, {0, DBL_TRUE_MIN, DBL_MAX, INFINITY});
  } else {
    throw std::logic_error("hostile_values.cpp has no values for " + v.type + " " + v.name);
  }
  return all;
}

}  // namespace devmat::test
