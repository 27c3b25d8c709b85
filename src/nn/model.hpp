#pragma once

#include <map>
#include <memory>
#include <set>
#include <string_view>

#include "nn/network.hpp"

namespace devmat::nn {

// A layer with its state, or a sequence of models: the tree that users hold. Work is done on a Network that is copied
// out of it, so that no lock is held meanwhile.
class Model final : public RefCounted {
 public:
  class Edit;

  // A null layer makes a sequence.
  Model(Ref<const Layer> layer, LayerState state) noexcept : layer_(std::move(layer)), state_(std::move(state)) {}

  void append(std::optional<std::string_view> name, const Ref<Model>& layer);
  int32_t layer_count() const;
  Ref<Model> layer(int32_t index) const;
  std::string describe() const;
  Device device() const;

  std::shared_ptr<const std::vector<std::string>> parameter_names() const;
  // The stage that has the parameter, and its index there. Notes that a user may now write to that part of it, which is
  // as for Parameter::tensor().
  std::optional<std::pair<Stage, size_t>> lend(std::string_view name, size_t part);

  Network network() const;
  // network(), checked against `x`. Lazy layers get their size; of threads that race to give it, the first wins.
  Network network_for(const Tensor& x, Stream* stream);

 private:
  struct Child {
    std::string name;
    Ref<Model> model;
  };
  // A network, with the model of each stage.
  struct Flat {
    Network network;
    std::vector<Ref<Model>> leaves;
  };

  // These need the lock.
  Flat flatten() const;
  void flatten(const std::string& path, int32_t depth, Flat& into) const;
  bool contains(const Model& other, int32_t depth) const;
  std::string describe(int32_t depth) const;

  const Ref<const Layer> layer_;

  // One lock for all models guards these.
  LayerState state_;
  uint64_t revision_ = 0;
  std::vector<Child> children_;
  std::map<std::string, size_t, std::less<>> child_by_name_;
  std::set<const Layer*> weighted_;  // the layers with parameters that the children had when they were appended
  mutable std::shared_ptr<const std::vector<std::string>> names_;
  mutable uint64_t names_as_of_ = 0;  // the appends to any model until then
  bool lent_[2][3] = {};              // by parameter and part
  bool claimed_ = false;

  // These belong to the Edit that has claimed the model.
  std::optional<Tensor> gradients_;
  std::optional<Tape> tape_;
};

// The sole right to change a model, while it lives. Other threads see nothing of `network` before it is committed.
class Model::Edit {
 public:
  explicit Edit(Model& model);
  ~Edit();
  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;

  Network& network() noexcept { return flat_.network; }
  std::optional<Tape>& tape() noexcept { return model_.tape_; }

  // Makes network() the model's state. The device is what a model without layers then reports.
  void commit(std::optional<Device> device = std::nullopt) noexcept;
  // The same for a network with the same layers. network() is empty afterwards.
  void publish(const Network& network);
  // For each Parameter::tensor() in order, 1 if a user may have written to it since the last time, or else 0. The
  // network has been published, and nothing else in the library holds its tensors.
  std::vector<int64_t> take_lent(const Network& network);

 private:
  void set_claims(bool claimed) noexcept;

  Model& model_;
  Flat flat_;
};

}  // namespace devmat::nn
