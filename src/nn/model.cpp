#include "nn/model.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/text.hpp"
#include "runtime/streams.hpp"

namespace devmat::nn {
namespace {

// Models share layers, so no one model's lock would do. It is held only to copy or swap descriptions.
constinit os::Mutex models_mutex;
constinit uint64_t appends = 0;  // to any model, since one does not know which others hold it

void require_shallow(int32_t depth) {
  constexpr int32_t kMostDepth = 64;
  if (depth > kMostDepth) fail(Status::kUnsupported, "models are nested more than {} deep; join some", kMostDepth);
}

void require_free(bool claimed) {
  if (claimed) {
    fail(Status::kState, "another call is training or changing the model, or one of its layers; wait until it returns");
  }
}

// One parameter under two names would get only one of its two gradients.
void require_distinct(const Network& network) {
  std::vector<std::pair<const Layer*, const Stage*>> weighted;
  weighted.reserve(network.stages.size());
  for (const Stage& stage : network.stages) {
    if (stage.has_parameters()) weighted.emplace_back(stage.layer.get(), &stage);
  }
  std::sort(weighted.begin(), weighted.end());
  const auto twice = std::ranges::adjacent_find(weighted, [](auto a, auto b) { return a.first == b.first; });
  if (twice == weighted.end()) return;
  fail(Status::kUnsupported, "{} is also {}; a layer that has parameters can stand only once in a model",
       twice[1].second->label(), quote(twice->second->path));
}

}  // namespace

void Model::flatten(const std::string& path, int32_t depth, Flat& into) const {
  require_shallow(depth);
  if (layer_) {
    into.network.stages.push_back({path, layer_, state_});
    into.leaves.emplace_back(const_cast<Model*>(this));
  }
  for (const Child& child : children_) {
    child.model->flatten(path.empty() ? child.name : path + "." + child.name, depth + 1, into);
  }
}

Model::Flat Model::flatten() const {
  Flat flat;
  flat.network.stages.reserve(children_.size());
  flat.leaves.reserve(children_.size());
  flatten("", 0, flat);
  return flat;
}

bool Model::contains(const Model& other, int32_t depth) const {
  require_shallow(depth);
  return this == &other || std::any_of(children_.begin(), children_.end(),
                                       [&](const Child& child) { return child.model->contains(other, depth + 1); });
}

void Model::append(std::optional<std::string_view> name, const Ref<Model>& layer) {
  if (name) io::require_text(*name, "the name", Status::kInvalidArgument);
  if (name && (name->empty() || name->find('.') != std::string_view::npos)) {
    fail(Status::kInvalidArgument, "the name is {}; it must not be empty or hold a dot", quote(*name));
  }
  const os::Lock lock(models_mutex);
  if (layer_) fail(Status::kInvalidArgument, "the model is {}; only a Sequential has layers", layer_->describe(state_));
  require_free(claimed_);
  if (layer->contains(*this, 1)) fail(Status::kInvalidArgument, "the layer is or holds the model; append another");
  Child added{name ? std::string(*name) : std::to_string(children_.size()), layer};
  if (child_by_name_.contains(added.name)) {
    fail(Status::kInvalidArgument, "the model has a layer {} already; give this one another name", quote(added.name));
  }
  Flat flat;
  layer->flatten(added.name, 1, flat);
  require_distinct(flat.network);
  std::set<const Layer*> weighted;
  for (const Stage& stage : flat.network.stages) {
    if (stage.has_parameters()) weighted.insert(stage.layer.get());
  }
  if (std::ranges::any_of(weighted, [&](const Layer* other) { return weighted_.contains(other); })) {
    Flat whole = flatten();
    layer->flatten(added.name, 1, whole);
    require_distinct(whole.network);
  }
  // Nothing can fail once the name is in.
  if (children_.size() == children_.capacity()) children_.reserve(2 * children_.size() + 8);
  child_by_name_.emplace(added.name, children_.size());
  children_.push_back(std::move(added));
  weighted_.merge(weighted);
  ++appends;
}

std::shared_ptr<const std::vector<std::string>> Model::parameter_names() const {
  const os::Lock lock(models_mutex);
  if (names_ && names_as_of_ == appends) return names_;
  std::vector<std::string> names;
  for (const Flat flat = flatten(); const Stage& stage : flat.network.stages) {
    for (size_t i = 0; i < stage.layer->parameter_count(); ++i) names.push_back(stage.parameter_name(i));
  }
  names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
  names_as_of_ = appends;
  return names_;
}

std::optional<std::pair<Stage, size_t>> Model::lend(std::string_view name, size_t part) {
  const os::Lock lock(models_mutex);
  Model* model = this;
  size_t start = 0;
  for (size_t dot = 0; (dot = name.find('.', start)) != std::string_view::npos; start = dot + 1) {
    const auto child = model->child_by_name_.find(name.substr(start, dot - start));
    if (child == model->child_by_name_.end()) return std::nullopt;
    model = model->children_[child->second].model.get();
  }
  for (size_t i = 0; model->layer_ && i < model->layer_->parameter_count(); ++i) {
    if (name.substr(start) != kParameterNames[i]) continue;
    model->lent_[i][part] = true;
    return std::pair(Stage{std::string(name.substr(0, start > 0 ? start - 1 : 0)), model->layer_, model->state_}, i);
  }
  return std::nullopt;
}

int32_t Model::layer_count() const {
  const os::Lock lock(models_mutex);
  return static_cast<int32_t>(children_.size());
}

Ref<Model> Model::layer(int32_t index) const {
  const os::Lock lock(models_mutex);
  const auto count = static_cast<int32_t>(children_.size());
  if (index < -count || index >= count) fail(Status::kIndex, "index {} is out of range for {} layers", index, count);
  return children_[index < 0 ? index + count : index].model;
}

std::string Model::describe(int32_t depth) const {
  require_shallow(depth);
  if (layer_) return layer_->describe(state_);
  std::string text = "Sequential(";
  const std::string indent = format("\n{:{}}", "", 2 * depth);
  for (const Child& child : children_) {
    text += format("{}  ({}): {}", indent, child.name, child.model->describe(depth + 1));
  }
  return format("{}{})", text, children_.empty() ? "" : indent);
}

std::string Model::describe() const {
  const os::Lock lock(models_mutex);
  return describe(0);
}

Device Model::device() const {
  const os::Lock lock(models_mutex);
  const Network now = flatten().network;
  if (const Stage* first = now.first_weighted()) return first->state.device;
  return now.stages.empty() ? state_.device : now.stages[0].state.device;
}

Network Model::network() const {
  const os::Lock lock(models_mutex);
  return flatten().network;
}

Network Model::network_for(const Tensor& x, Stream* stream) {
  const auto revisions = [](const Flat& flat) {
    uint64_t sum = 0;
    for (const Ref<Model>& leaf : flat.leaves) sum += leaf->revision_;
    return sum;
  };
  for (;;) {
    std::unique_lock lock(models_mutex);
    Flat flat = flatten();
    const uint64_t seen = revisions(flat);
    lock.unlock();
    flat.network.check_input(x.shape(), x.dtype(), x.device());
    if (!flat.network.size_for(x.shape(), runtime::stream_for(x.device(), stream))) return std::move(flat.network);
    require_distinct(flat.network);
    lock.lock();
    if (revisions(flat) != seen) continue;
    for (size_t i = 0; i < flat.leaves.size(); ++i) {
      std::swap(flat.leaves[i]->state_, flat.network.stages[i].state);
      ++flat.leaves[i]->revision_;
    }
  }
}

Model::Edit::Edit(Model& model) : model_(model) {
  const os::Lock lock(models_mutex);
  require_free(model.claimed_);
  flat_ = model.flatten();
  for (const Ref<Model>& leaf : flat_.leaves) require_free(leaf->claimed_ && leaf->layer_->parameter_count() > 0);
  require_distinct(flat_.network);
  flat_.network.gradients = model.gradients_;
  set_claims(true);
}

Model::Edit::~Edit() {
  const os::Lock lock(models_mutex);
  set_claims(false);
}

// Layers without parameters are left free: one ReLU may serve models that train at the same time.
void Model::Edit::set_claims(bool claimed) noexcept {
  model_.claimed_ = claimed;
  for (const Ref<Model>& leaf : flat_.leaves) {
    if (leaf->layer_->parameter_count() > 0) leaf->claimed_ = claimed;
  }
}

void Model::Edit::commit(std::optional<Device> device) noexcept {
  model_.gradients_ = flat_.network.gradients;
  const os::Lock lock(models_mutex);
  // Swapped, so that the old tensors are released outside the lock.
  for (size_t i = 0; i < flat_.leaves.size(); ++i) {
    std::swap(flat_.leaves[i]->state_, flat_.network.stages[i].state);
    ++flat_.leaves[i]->revision_;
  }
  if (device) model_.state_.device = *device;
}

void Model::Edit::publish(const Network& network) {
  flat_.network = network;
  commit();
  flat_.network = {};
}

std::vector<int64_t> Model::Edit::take_lent(const Network& network) {
  constexpr int64_t kOwnReferences = 2;  // the model's and the network's
  std::vector<int64_t> flags;
  const os::Lock lock(models_mutex);
  for (size_t stage = 0; stage < network.stages.size(); ++stage) {
    const std::vector<Parameter>& parameters = network.stages[stage].state.parameters;
    for (size_t i = 0; i < parameters.size(); ++i) {
      for (size_t part = 0; part < parameters[i].tensor_count(); ++part) {
        bool& lent = flat_.leaves[stage]->lent_[i][part];
        flags.push_back(lent ? 1 : 0);
        lent = lent && parameters[i].tensor(part).buffer().references() > kOwnReferences;
      }
    }
  }
  return flags;
}

}  // namespace devmat::nn
