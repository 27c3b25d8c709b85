#include "nn/trainer.hpp"

#include "group.hpp"
#include "model.hpp"
#include "structs.hpp"

using namespace devmat;
using namespace devmat::capi;

static_assert(DEVMAT_PROGRESS_STEP == static_cast<int32_t>(nn::Moment::kStep));
static_assert(DEVMAT_PROGRESS_VALIDATION == static_cast<int32_t>(nn::Moment::kValidation));
static_assert(DEVMAT_PROGRESS_EPOCH == static_cast<int32_t>(nn::Moment::kEpoch));

struct devmat_trainer final {
  explicit devmat_trainer(nn::TrainerOptions options) : value(std::move(options)) {}
  nn::Trainer value;
};

namespace {

std::optional<nn::Examples> call_for_batch(const devmat_data& data, const char* name, int32_t epoch, int64_t index,
                                           os::DefaultFloatMode& mode) {
  devmat_tensor* x = nullptr;
  devmat_tensor* y = nullptr;
  const devmat_status status = mode.suspended([&] { return data.batch(data.context, epoch, index, &x, &y); });
  const Ref<devmat_tensor> owners[] = {Ref<devmat_tensor>::adopt(x), Ref<devmat_tensor>::adopt(y)};
  if (status != DEVMAT_OK) {
    const char* why = data.describe != nullptr ? data.describe(data.context, status) : nullptr;
    fail(static_cast<Status>(status), "the callback of {} returned status {} for batch {} of epoch {}{}{}", name,
         status, index, epoch, why != nullptr ? ": " : "", why != nullptr ? why : "");
  }
  if (x == nullptr && y == nullptr) return std::nullopt;
  return nn::Examples{get(x, "the batch's x"), get(y, "the batch's y")};
}

nn::Data get_data(const devmat_data* given, const char* name, os::DefaultFloatMode& mode) {
  const devmat_data data = get_struct(given, name);
  if (data.batch != nullptr ? data.x != nullptr || data.y != nullptr : data.x == nullptr || data.y == nullptr) {
    fail(Status::kInvalidArgument, "{} needs either both x and y, or a batch callback alone", name);
  }
  if (data.batch == nullptr) return {nn::Examples{data.x->value, data.y->value}, {}};
  return {std::nullopt,
          [data, name, &mode](int32_t epoch, int64_t index) { return call_for_batch(data, name, epoch, index, mode); }};
}

nn::FitOptions get_options(const devmat_fit_options* given, os::DefaultFloatMode& mode) {
  const devmat_fit_options o = get_struct(given, "options");
  nn::FitOptions options{get_data(o.train, "train", mode),
                         {},
                         get_loss(o.loss),
                         get_optimizer(o.optimizer),
                         o.batch_size,
                         o.no_shuffle == 0,
                         o.resume != 0,
                         {},
                         [optimizer = o.optimizer] { return get_optimizer(optimizer); }};
  if (o.validation != nullptr) options.validation = get_data(o.validation, "validation", mode);
  if (o.progress != nullptr) {
    options.should_stop = [call = o.progress, context = o.context, &mode](const nn::Progress& now) {
      const devmat_progress progress{sizeof(progress), static_cast<int32_t>(now.moment), now.epoch, now.done,
                                     now.batches};
      return mode.suspended([&] { return call(context, &progress); }) != 0;
    };
  }
  return options;
}

// Fills a caller's array with as many of list() as fit.
template <class T, class List>
void give(T* array, const char* name, int32_t capacity, int32_t* count, List list) {
  *non_null(count, "count") = 0;
  require_room(array, name, capacity);
  const std::vector<T> all = list();
  std::copy_n(all.begin(), std::min<size_t>(all.size(), capacity), array);
  *count = static_cast<int32_t>(all.size());
}

}  // namespace

devmat_status devmat_trainer_create(const devmat_trainer_options* options, devmat_trainer** out) {
  return produce(out, [&] {
    const devmat_trainer_options o = get_struct(options, "options");
    return nn::TrainerOptions{o.max_epochs, o.num_gpus, o.gradient_clip_val, o.seed,
                              o.group != nullptr ? o.group->value : Ref<dist::Group>()};
  });
}

void devmat_trainer_release(devmat_trainer* trainer) { delete trainer; }

devmat_status devmat_trainer_devices(const devmat_trainer* trainer, devmat_device* devices, int32_t capacity,
                                     int32_t* count) {
  return guard([&] {
    give(devices, "devices", capacity, count, [&] {
      std::vector<devmat_device> values;
      for (const Device device : get(trainer, "trainer").devices()) values.push_back(device.value());
      return values;
    });
  });
}

devmat_status devmat_trainer_fit(devmat_trainer* trainer, devmat_model* model, const devmat_fit_options* options) {
  os::DefaultFloatMode mode;  // ahead of the guard's, so that the callbacks can have the caller's
  return guard([&] { get(trainer, "trainer").fit(*get(model, "model"), get_options(options, mode)); });
}

devmat_status devmat_trainer_history(const devmat_trainer* trainer, const char* key, double* values, int32_t capacity,
                                     int32_t* count) {
  return guard([&] {
    give(values, "values", capacity, count, [&] { return get(trainer, "trainer").history(non_null(key, "key")); });
  });
}

devmat_status devmat_trainer_save(const devmat_trainer* trainer, const devmat_model* model, const char* path) {
  return guard([&] { get(trainer, "trainer").save(*get(model, "model"), non_null(path, "path")); });
}

devmat_status devmat_trainer_load(devmat_trainer* trainer, devmat_model* model, const char* path, uint32_t flags) {
  return guard([&] {
    get(trainer, "trainer").load(*get(model, "model"), non_null(path, "path"), get_flags(flags, DEVMAT_LOAD_CAST) != 0);
  });
}
