#include <charconv>
#include <map>

#include "core/error.hpp"
#include "io/file.hpp"
#include "io/file_errors.hpp"
#include "io/save.hpp"
#include "nn/gradients.hpp"
#include "nn/placement.hpp"
#include "nn/trainer.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"

// docs/training.md describes the format. A change that an older reader would misread needs a new version.
namespace devmat::nn {
namespace {

constexpr uint64_t kVersion = 1;
constexpr const char* kVersionKey = "devmat_checkpoint";
constexpr const char* kEpochRowsKey = "epoch_rows";
constexpr const char* kHistory = "trainer.history";
constexpr const char* kSums = "trainer.sums";
constexpr std::string_view kModelPrefix = "model.";

// What a counter in a file may hold, so that counting on from it cannot overflow.
constexpr uint64_t kMostCount = uint64_t{1} << 62;

// PyTorch's names.
std::string moment_name(const Stage& stage, size_t parameter, size_t moment) {
  const bool sgd = stage.state.optimizer == OptimizerKind::kSgd;
  return format("optimizer.{}.{}", stage.parameter_name(parameter),
                sgd           ? "momentum_buffer"
                : moment == 0 ? "exp_avg"
                              : "exp_avg_sq");
}

std::string stage_key(const Stage& stage, const char* what) {
  return format("optimizer.{}.{}", stage.parameter_name(0), what);
}

[[noreturn]] void refuse(const std::string& problem) {
  fail(Status::kFormat, "the checkpoint is damaged: {}; use another", problem);
}

// An open checkpoint, whose tensors are on the CPU.
class Checkpoint {
 public:
  explicit Checkpoint(const io::File& file) : metadata_(file.metadata().begin(), file.metadata().end()) {
    if (text(kVersionKey) == nullptr) {
      fail(Status::kFormat,
           "it is a tensor file, but not a checkpoint; load parameters with devmat_model_load_state()");
    }
    const uint64_t version = number(kVersionKey, UINT64_MAX);
    if (version == 0) refuse("its format version is 0");
    if (version > kVersion) {
      fail(Status::kUnsupported, "the checkpoint has format version {}, and this library reads up to {}; update devmat",
           version, kVersion);
    }
  }

  void add(const std::string& name, Tensor tensor) { tensors_.emplace(name, std::move(tensor)); }

  Run take_run() {
    Run run{number("seed", UINT64_MAX)};
    run.place = {static_cast<int64_t>(number("batches", kMostCount)), static_cast<int64_t>(number("rows", kMostCount))};
    if (text(kEpochRowsKey) != nullptr) run.epoch_rows = static_cast<int64_t>(number(kEpochRowsKey, kMostCount));
    run.sums = take(kSums, {kScoreCount}, DType::kFloat64);
    const auto epochs = static_cast<int64_t>(number("epoch", INT32_MAX));
    const Tensor history = take(kHistory, {epochs, kScoreCount}, DType::kFloat64);
    run.history.resize(epochs);
    ops::to_host(history, run.history.data(), history.bytes(), nullptr);
    return run;
  }

  std::vector<io::NamedTensor> take_values() {
    std::vector<io::NamedTensor> values;
    for (auto found = tensors_.lower_bound(kModelPrefix);
         found != tensors_.end() && found->first.starts_with(kModelPrefix); found = tensors_.erase(found)) {
      values.push_back({found->first.substr(kModelPrefix.size()), found->second});
    }
    return values;
  }

  // Into a stage whose parameters are the checkpoint's, and have no moments.
  void take_optimizer(Stage& stage) {
    LayerState& state = stage.state;
    const std::string* kind = text(stage_key(stage, "kind"));
    if (kind == nullptr) return;
#define DEVMAT_X(id, name, ...) \
  if (*kind == #name) state.optimizer = OptimizerKind::id;
    DEVMAT_OPTIMIZERS(DEVMAT_X)
#undef DEVMAT_X
    if (!state.optimizer) refuse(format("{} is no optimiser", quote(*kind)));
    state.steps = static_cast<int64_t>(number(stage_key(stage, "steps"), kMostCount));
    const size_t moments = state.optimizer != OptimizerKind::kSgd ? 2 : tensors_.count(moment_name(stage, 0, 0));
    for (size_t i = 0; i < state.parameters.size(); ++i) {
      Parameter& parameter = state.parameters[i];
      for (size_t moment = 0; moment < moments; ++moment) {
        const Tensor saved = take(moment_name(stage, i, moment), parameter.value.shape(), std::nullopt);
        parameter.moments.push_back(placed(saved, state.device, state.dtype, nullptr));
      }
    }
  }

  void require_all_taken() const {
    if (!tensors_.empty()) refuse(format("{} belongs to nothing", quote(tensors_.begin()->first)));
  }

 private:
  const std::string* text(const std::string& key) const {
    const auto found = metadata_.find(key);
    return found != metadata_.end() ? &found->second : nullptr;
  }

  uint64_t number(const std::string& key, uint64_t most) const {
    const std::string* digits = text(key);
    if (digits == nullptr) refuse(format("its metadata lacks {}", quote(key)));
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits->data(), digits->data() + digits->size(), value);
    if (error != std::errc() || end != digits->data() + digits->size() || value > most) {
      refuse(format("{} is {}, not a number from 0 to {}", quote(key), quote(*digits), most));
    }
    return value;
  }

  // Without a dtype, any float type will do.
  Tensor take(const std::string& name, const Shape& shape, std::optional<DType> dtype) {
    const auto found = tensors_.extract(name);
    if (!found) refuse(format("it lacks {}", quote(name)));
    const Tensor& tensor = found.mapped();
    if (tensor.shape() != shape || (dtype ? tensor.dtype() != *dtype : !is_float(tensor.dtype()))) {
      refuse(format("{} is {} {}, not {} {}", quote(name), tensor.dtype(), tensor.shape(),
                    dtype ? to_string(*dtype) : "a float", shape));
    }
    return tensor;
  }

  std::map<std::string, std::string> metadata_;
  std::map<std::string, Tensor, std::less<>> tensors_;
};

}  // namespace

void Trainer::save(const Model& model, const std::string& path) const {
  const Run now = run();
  io::SaveOptions options{.format = io::Format::kSafetensors, .compress = false, .metadata = {}};
  const auto note = [&](std::string key, auto value) {
    options.metadata.emplace_back(std::move(key), format("{}", value));
  };
  note(kVersionKey, kVersion);
  note("seed", now.seed);
  note("epoch", now.epoch());
  note("batches", now.place.batches);
  note("rows", now.place.rows);
  if (now.epoch_rows > 0) note(kEpochRowsKey, now.epoch_rows);

  std::vector<io::NamedTensor> tensors;
  for (const Stage& stage : model.network().stages) {
    const LayerState& state = stage.state;
    if (stage.lacks_size()) fail(Status::kState, "{} has no size yet; fit the model first", stage.label());
    if (state.optimizer) {
      note(stage_key(stage, "kind"), *state.optimizer);
      note(stage_key(stage, "steps"), state.steps);
    }
    for (size_t i = 0; i < state.parameters.size(); ++i) {
      const Parameter& parameter = state.parameters[i];
      tensors.push_back({std::string(kModelPrefix) + stage.parameter_name(i), parameter.value});
      for (size_t moment = 0; moment < parameter.moments.size(); ++moment) {
        tensors.push_back({moment_name(stage, i, moment), parameter.moments[moment]});
      }
    }
  }
  tensors.push_back({kHistory, ops::from_host(now.history.data(), now.history.size() * sizeof(Scores),
                                              {now.epoch(), kScoreCount}, DType::kFloat64, Device::cpu(), nullptr)});
  tensors.push_back({kSums, now.sums ? sums_on_host(*now.sums)
                                     : ops::full({kScoreCount}, 0, DType::kFloat64, Device::cpu(), nullptr)});
  io::save_named(path, tensors, options, nullptr);
}

void Trainer::load(Model& model, const std::string& path, bool cast) {
  Claim claim(*this);
  Model::Edit edit(model);
  const io::File file(path);
  Checkpoint checkpoint = io::about_file(file.label(), [&] { return Checkpoint(file); });
  for (const io::Entry& entry : file.entries()) checkpoint.add(entry.name, file.load(entry, Device::cpu(), nullptr));

  Network& network = edit.network();
  Run run = io::about_file(file.label(), [&] { return checkpoint.take_run(); });
  const std::vector<Tensor> values = ready_values(network, checkpoint.take_values(), cast, nullptr);
  reset_optimizer(network);
  io::about_file(file.label(), [&] {
    for (Stage& stage : network.stages) {
      if (stage.has_parameters()) checkpoint.take_optimizer(stage);
    }
    checkpoint.require_all_taken();
  });
  write_values(network, values, nullptr);
  edit.commit();
  claim.set_run(std::move(run));
}

}  // namespace devmat::nn
