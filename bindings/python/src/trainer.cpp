#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <exception>

#include "module.hpp"
#include "training.hpp"

namespace devmat::python {
namespace {

DEVMAT_ANNOTATION(Data,
                  "tuple[devmat._core.Tensor, devmat._core.Tensor] | "
                  "collections.abc.Callable[[int, int], tuple[devmat._core.Tensor, devmat._core.Tensor] | None]");
DEVMAT_ANNOTATION(Report, "collections.abc.Callable[[int, int, int, int], bool]");

struct Trainer {
  Owner<devmat_trainer, release_unlocked<devmat_trainer, devmat_trainer_release>> handle;
};

// One fit, which runs without the GIL. An exception in a callback ends it, and is raised afterwards.
class Fit {
 public:
  Fit(nb::handle report, nb::handle optimizer)
      : report_(report), optimizer_(optimizer), settings_(optimizer_of(optimizer)) {}

  struct Source {
    Fit* fit;
    nb::handle data;

    devmat_data describe() {
      if (!PyTuple_Check(data.ptr())) return {sizeof(devmat_data), nullptr, nullptr, next_batch, this, nullptr};
      const auto [x, y] = nb::cast<std::pair<Tensor, Tensor>>(data);
      return {sizeof(devmat_data), x.get(), y.get(), nullptr, nullptr, nullptr};
    }
  };

  void run(devmat_trainer* trainer, devmat_model* model, devmat_fit_options options) {
    options.optimizer = &settings_;
    options.progress = on_progress;
    options.context = this;
    thread_ = PyEval_SaveThread();
    const devmat_status status = devmat_trainer_fit(trainer, model, &options);
    take_gil(thread_);
    if (error_) std::rethrow_exception(error_);
    check(status);
  }

 private:
  // False if `body` raised.
  template <class Body>
  bool with_gil(Body body) noexcept {
    if (error_) return false;
    take_gil(thread_);
    try {
      // Releasing a batch may run Python code too.
      surviving_exit([&] {
        body();
        return true;
      });
    } catch (...) {
      error_ = std::current_exception();
    }
    thread_ = PyEval_SaveThread();
    return !error_;
  }

  static devmat_status next_batch(void* context, int32_t epoch, int64_t index, devmat_tensor** x, devmat_tensor** y) {
    const Source& source = *static_cast<Source*>(context);
    const bool given = source.fit->with_gil([&] {
      const nb::object batch = surviving_exit([&] { return source.data(epoch, index); });
      if (batch.is_none()) return;
      const auto [inputs, targets] = nb::cast<std::pair<Tensor, Tensor>>(batch);
      devmat_tensor_retain(*x = inputs.get());
      devmat_tensor_retain(*y = targets.get());
    });
    return given ? DEVMAT_OK : DEVMAT_ERROR_STATE;
  }

  static int32_t on_progress(void* context, const devmat_progress* progress) {
    Fit& fit = *static_cast<Fit*>(context);
    bool stop = false;
    const bool returned = fit.with_gil([&] {
      if (PyErr_CheckSignals() != 0) nb::raise_python_error();  // Ctrl-C
      if (fit.report_.is_none()) return;
      stop = nb::cast<bool>(surviving_exit(
          [&] { return fit.report_(progress->event, progress->epoch, progress->done, progress->batches); }));
      fit.settings_ = optimizer_of(fit.optimizer_);
    });
    return stop || !returned ? 1 : 0;
  }

  nb::handle report_;
  nb::handle optimizer_;
  devmat_optimizer settings_;  // the library reads them again after each report
  PyThreadState* thread_ = nullptr;
  std::exception_ptr error_;
};

void create_trainer(Trainer* self, int32_t max_epochs, int32_t num_gpus, double clip, uint64_t seed,
                    const Group* group) {
  const std::shared_ptr<devmat_group> ranks = group != nullptr ? group->open() : nullptr;
  const devmat_trainer_options options = {sizeof(options), max_epochs, num_gpus, clip, seed, ranks.get()};
  new (self) Trainer{decltype(Trainer::handle)(ask<devmat_trainer*>(devmat_trainer_create, &options))};
}

void fit(const Trainer& self, const Model& model, const Data& train, const Data& validation, const Any& optimizer,
         int64_t batch_size, devmat_loss_kind loss, bool shuffle, bool resume, const Report& report) {
  Fit run(report, optimizer);
  Fit::Source sources[] = {{&run, train}, {&run, validation}};
  const devmat_data data[] = {sources[0].describe(), sources[1].describe()};
  run.run(self.handle.get(), model.get(),
          {sizeof(devmat_fit_options), &data[0], validation.is_none() ? nullptr : &data[1], nullptr, batch_size, loss,
           shuffle ? 0 : 1, resume ? 1 : 0, 0, nullptr, nullptr});
}

}  // namespace

void bind_trainer(nb::module_& m) {
  nb::class_<Trainer>(m, "Trainer")
      .def("__init__", create_trainer, "max_epochs"_a, "num_gpus"_a, "gradient_clip_val"_a, "seed"_a, "group"_a.none())
      .def("devices",
           [](const Trainer& self) {
             return as_devices(ask_list<devmat_device>(devmat_trainer_devices, self.handle.get()));
           })
      .def("fit", fit, "model"_a, "train"_a, "validation"_a.none(), "optimizer"_a, "batch_size"_a, "loss"_a,
           "shuffle"_a, "resume"_a, "report"_a.none())
      .def("history",
           [](const Trainer& self, const nb::str& key) {
             return ask_list<double>(devmat_trainer_history, self.handle.get(), c_string(key));
           })
      .def("save",
           [](const Trainer& self, const Model& model, const nb::bytes& path) {
             check(unlocked(devmat_trainer_save, self.handle.get(), model.get(), path.c_str()));
           })
      .def("load", [](const Trainer& self, const Model& model, const nb::bytes& path, bool cast) {
        check(unlocked(devmat_trainer_load, self.handle.get(), model.get(), path.c_str(), cast ? DEVMAT_LOAD_CAST : 0));
      });
}

}  // namespace devmat::python
