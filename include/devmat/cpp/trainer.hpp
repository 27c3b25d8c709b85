#pragma once

#include <exception>
#include <functional>

#include "devmat/cpp/group.hpp"
#include "devmat/cpp/model.hpp"

// devmat/trainer.h documents each call and option.
namespace devmat {
inline namespace v1 {

struct TrainerOptions {
  int32_t max_epochs = 1;
  int32_t num_gpus = 0;
  double gradient_clip_val = 0;
  uint64_t seed = 0;
  std::optional<Group> group = {};
};

// Inputs and targets.
struct Batch {
  Tensor x;
  Tensor y;
};

// Two tensors, or a function that gives batch `index` of an epoch, and nothing after the last.
struct Data {
  using Source = std::function<std::optional<Batch>(int32_t epoch, int64_t index)>;

  Data() = default;
  Data(Tensor x, Tensor y) : tensors{std::move(x), std::move(y)} {}
  explicit Data(Source batches) : source(std::move(batches)) {}

  Batch tensors;
  Source source;
};

struct FitOptions {
  Data train;
  std::optional<Data> validation = {};
  int64_t batch_size = 32;
  nn::Loss loss = nn::Loss::cross_entropy;
  devmat_optimizer optimizer = optim::SGD(0.1);
  bool shuffle = true;
  bool resume = false;
  std::function<bool(const devmat_progress&)> progress = {};  // true stops the run
};

// One value for each epoch; none if it was not measured.
struct History {
  std::vector<double> train_loss;
  std::vector<double> train_accuracy;
  std::vector<double> val_loss;
  std::vector<double> val_accuracy;
};

// Copies share one trainer.
class Trainer {
 public:
  explicit Trainer(const TrainerOptions& options = {}) {
    const devmat_trainer_options c{sizeof(c),        options.max_epochs,
                                   options.num_gpus, options.gradient_clip_val,
                                   options.seed,     options.group ? options.group->handle() : nullptr};
    handle_ = detail::call_for_handle(devmat_trainer_release, devmat_trainer_create, &c);
  }

  devmat_trainer* handle() const noexcept { return handle_.get(); }

  std::vector<Device> devices() const {
    const auto handles = list<devmat_device>(devmat_trainer_devices);
    return {handles.begin(), handles.end()};
  }

  History history() const {
    const auto of = [&](const char* key) { return list<double>(devmat_trainer_history, key); };
    return {of("train_loss"), of("train_accuracy"), of("val_loss"), of("val_accuracy")};
  }

  // An exception from a callback ends the run, and comes out of this call.
  History fit(const nn::Model& model, const FitOptions& options) const {
    std::exception_ptr thrown;
    Callbacks for_train{&options, &options.train, &thrown};
    Callbacks for_validation{&options, options.validation ? &*options.validation : &options.train, &thrown};
    const devmat_data train = for_train.describe();
    const devmat_data validation = for_validation.describe();
    auto c = detail::blank<devmat_fit_options>();
    c.train = &train;
    c.validation = options.validation ? &validation : nullptr;
    c.optimizer = &options.optimizer;
    c.batch_size = options.batch_size;
    c.loss = static_cast<devmat_loss_kind>(options.loss);
    c.no_shuffle = options.shuffle ? 0 : 1;
    c.resume = options.resume ? 1 : 0;
    c.progress = options.progress ? Callbacks::progress : nullptr;
    c.context = &for_train;
    const devmat_status status = devmat_trainer_fit(handle(), model.handle(), &c);
    if (thrown) std::rethrow_exception(thrown);
    check(status);
    return history();
  }

  void save(const nn::Model& model, const std::string& path) const {
    check(devmat_trainer_save(handle(), model.handle(), detail::c_string(path)));
  }
  void load(const nn::Model& model, const std::string& path, uint32_t flags = 0) const {
    check(devmat_trainer_load(handle(), model.handle(), detail::c_string(path), flags));
  }

 private:
  // The context of the C callbacks, through which no exception may pass.
  struct Callbacks {
    const FitOptions* options;
    const Data* data;
    std::exception_ptr* thrown;

    devmat_data describe() {
      return {sizeof(devmat_data),
              data->tensors.x.handle(),
              data->tensors.y.handle(),
              data->source ? batch : nullptr,
              this,
              nullptr};
    }

    template <class Body>
    int32_t attempt(Body body) const noexcept {
      try {
        return body();
      } catch (...) {
        *thrown = std::current_exception();
        return DEVMAT_ERROR_STATE;
      }
    }

    static devmat_status batch(void* context, int32_t epoch, int64_t index, devmat_tensor** x, devmat_tensor** y) {
      const auto& self = *static_cast<const Callbacks*>(context);
      return self.attempt([&] {
        Batch next = self.data->source(epoch, index).value_or(Batch{});
        *x = next.x.detach();
        *y = next.y.detach();
        return DEVMAT_OK;
      });
    }

    static int32_t progress(void* context, const devmat_progress* now) {
      const auto& self = *static_cast<const Callbacks*>(context);
      return self.attempt([&] { return self.options->progress(*now) ? 1 : 0; });
    }
  };

  template <class T, class Function, class... Args>
  std::vector<T> list(Function function, Args... args) const {
    std::vector<T> values;
    int32_t count = 0;
    do {
      values.resize(static_cast<size_t>(count));
      check(function(handle(), args..., values.data(), count, &count));
    } while (static_cast<size_t>(count) != values.size());
    return values;
  }

  std::shared_ptr<devmat_trainer> handle_;
};

}  // namespace v1
}  // namespace devmat
