#include "nn/placement.hpp"

#include <map>

#include "core/error.hpp"
#include "nn/gradients.hpp"
#include "ops/copy.hpp"
#include "ops/elementwise.hpp"
#include "runtime/streams.hpp"

namespace devmat::nn {
namespace {

// Part of a message: "missing: a, b, and 3 more".
class NameList {
 public:
  explicit NameList(const char* title) : title_(title) {}

  void add(const std::string& item) {
    if (++count_ <= kMostShown) items_ += (count_ > 1 ? ", " : "") + item;
  }
  std::string text() const {
    if (count_ == 0) return "";
    return format("{}: {}{}; ", title_, items_,
                  count_ > kMostShown ? format(", and {} more", count_ - kMostShown) : "");
  }

 private:
  static constexpr int64_t kMostShown = 50;

  const char* title_;
  std::string items_;
  int64_t count_ = 0;
};

// The tensor for each parameter, in order.
std::vector<const Tensor*> match(const Network& network, std::span<const io::NamedTensor> state) {
  std::map<std::string_view, const Tensor*> unused;
  for (const auto& [name, tensor] : state) {
    if (!unused.emplace(name, &tensor).second)
      fail(Status::kInvalidArgument, "the name {} is given twice", quote(name));
  }
  NameList missing("missing");
  NameList extra("extra");
  NameList misshapen("misshapen");
  std::vector<const Tensor*> matched;
  for (const Stage& stage : network.stages) {
    for (size_t i = 0; i < stage.layer->parameter_count(); ++i) {
      const std::string name = stage.parameter_name(i);
      const auto found = unused.extract(name);
      if (!found) {
        missing.add(quote(name));
        continue;
      }
      const Shape& shape = matched.emplace_back(found.mapped())->shape();
      const int64_t offered = shape.size() == 2 ? std::max<int64_t>(shape[1], 1) : 1;
      const Shape wanted = stage.layer->parameter_shape(i, stage.lacks_size() ? offered : stage.state.inputs());
      if (shape == wanted) continue;
      const bool open = stage.lacks_size() && i == 0;
      misshapen.add(
          format("{} is {}, not {}", quote(name), shape, open ? format("({}, inputs)", wanted[0]) : to_string(wanted)));
    }
  }
  for (const auto& [name, tensor] : unused) extra.add(quote(name));
  const std::string names = missing.text() + extra.text();
  const std::string problems = names + misshapen.text();
  if (!problems.empty()) {
    // Not kNotFound: a caller who starts afresh when there is no checkpoint must not take this for that.
    fail(names.empty() ? Status::kShape : Status::kInvalidArgument,
         "the state does not fit the model; {}give the model the layers and names that were saved", problems);
  }
  return matched;
}

void require_loadable(const Tensor& tensor, const Stage& stage, size_t index, bool cast) {
  if (tensor.dtype() == stage.state.dtype || (cast && is_float(tensor.dtype()))) return;
  fail(Status::kDType, "{} is {} but the model's is {}; {}", quote(stage.parameter_name(index)), tensor.dtype(),
       stage.state.dtype,
       is_float(tensor.dtype()) ? "ask for a cast with DEVMAT_LOAD_CAST, or convert the model with devmat_model_to()"
                                : "a parameter needs a float type");
}

}  // namespace

Stream& stream_at(Device device, Stream* stream) {
  return runtime::stream_for(device, stream != nullptr && stream->device() == device ? stream : nullptr);
}

Tensor placed(const Tensor& tensor, Device device, DType dtype, Stream* stream) {
  const Device carrier = runtime::transfer_stream(device, tensor.device(), nullptr).device();
  Tensor moved = ops::to(tensor, device, &stream_at(carrier, stream));
  return moved.dtype() == dtype ? moved : ops::cast(moved, dtype, &stream_at(device, stream));
}

void move_to(Network& network, Device device, std::optional<DType> dtype, Stream* stream) {
  stream_at(device, stream);  // refuses a GPU that is not there, even if no tensor goes to it yet
  if (dtype && is_half(*dtype)) {
    reset_optimizer(network);
    network.for_each_parameter([](Parameter& parameter) { parameter.gradient.reset(); });
  }
  for (Stage& stage : network.stages) {
    LayerState& state = stage.state;
    if (stage.has_parameters() && (state.device != device || state.dtype != dtype.value_or(state.dtype))) {
      network.gradients.reset();
    }
    state.device = device;
    state.dtype = dtype.value_or(state.dtype);
    const auto move = [&](Tensor& tensor) { tensor = placed(tensor, device, state.dtype, stream); };
    for (Parameter& parameter : state.parameters) {
      move(parameter.value);
      if (parameter.gradient) move(*parameter.gradient);
      for (Tensor& moment : parameter.moments) move(moment);
    }
  }
}

std::vector<Tensor> ready_values(Network& network, std::span<const io::NamedTensor> state, bool cast, Stream* stream) {
  const std::vector<const Tensor*> matched = match(network, state);
  std::map<const std::byte*, const std::byte*> starts_by_end;  // of the parameters, which are contiguous
  network.for_each_parameter([&](const Parameter& parameter) {
    starts_by_end.emplace(parameter.value.data() + parameter.value.bytes(), parameter.value.data());
  });
  const auto may_be_own = [&](const Tensor& tensor) {
    if (!tensor.contiguous()) return true;
    const auto next = starts_by_end.upper_bound(tensor.data());
    return next != starts_by_end.end() && next->second < tensor.data() + tensor.bytes();
  };
  std::vector<Tensor> ready;
  for (Stage& stage : network.stages) {
    if (!stage.has_parameters()) continue;
    Stream& on = stream_at(stage.state.device, stream);
    const int64_t inputs = matched[ready.size()]->shape().back();
    for (size_t i = 0; i < stage.layer->parameter_count(); ++i) {
      const Tensor& given = *matched[ready.size()];
      require_loadable(given, stage, i, cast);
      const Tensor there = placed(given, on.device(), stage.state.dtype, stream);
      ready.push_back(may_be_own(there) ? ops::clone(there, on.device(), &on) : there);
    }
    if (stage.lacks_size()) stage.state = with_size(*stage.layer, stage.state, inputs, on);
  }
  return ready;
}

void write_values(Network& network, std::span<const Tensor> values, Stream* stream) {
  auto next = values.begin();
  network.for_each_parameter([&](const Parameter& parameter) {
    ops::copy(parameter.value, *next++, &stream_at(parameter.value.device(), stream));
  });
}

}  // namespace devmat::nn
