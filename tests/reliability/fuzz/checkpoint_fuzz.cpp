#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.hpp"

namespace devmat::fuzz {
namespace {

// Checkpoints go by their path. This one is in memory.
std::string path_with(std::string_view bytes) {
  static const int file = memfd_create("checkpoint", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "the input can be stored");
  return "/proc/self/fd/" + std::to_string(file);
}

// All that a load may change, and that can be read back.
std::string state_of(const nn::Model& model, const Trainer& trainer) {
  return model.str() + elements_of(model.parameter("1.weight")) + elements_of(model.parameter("1.bias")) +
         std::to_string(trainer.history().train_loss.size());
}

// A step or two, or the end of an epoch, from wherever the file says that the run was.
void resume(const nn::Model& model, const Trainer& trainer, bool adam) {
  const int64_t inputs = model.parameter("0.weight").shape()[1];
  int events = 0;
  try {
    trainer.fit(model, {.train = {ones({5, inputs}), zeros({5}, DType::int64)},
                        .batch_size = 2,
                        .optimizer = adam ? optim::AdamW() : optim::SGD(0.1, 0.9),
                        .resume = true,
                        .progress = [&](const devmat_progress&) { return ++events == 2; }});
  } catch (const Error& error) {
    require_refusal(error, {DEVMAT_ERROR_STATE});
  }
}

// The model is the one in seeds.py. Its first layer takes its size from the file.
void exercise(std::string_view bytes) {
  const nn::Model model = nn::Sequential({nn::LazyLinear(2, false), nn::Linear(2, 2)});
  const Trainer trainer({.max_epochs = INT32_MAX});
  const std::string before = state_of(model, trainer);
  try {
    trainer.load(model, path_with(bytes), bytes.size() % 2 != 0 ? DEVMAT_LOAD_CAST : 0);
  } catch (const Error& error) {
    require_refusal(error, {DEVMAT_ERROR_FORMAT, DEVMAT_ERROR_UNSUPPORTED, DEVMAT_ERROR_INVALID_ARGUMENT,
                            DEVMAT_ERROR_SHAPE, DEVMAT_ERROR_DTYPE});
    return require(state_of(model, trainer) == before, "a refused checkpoint changes nothing");
  }
  const File file(bytes.data(), bytes.size());
  require(elements_of(model.parameter("1.bias")) == elements_of(cast(file.load("model.1.bias"), DType::float32)),
          "a parameter is the file's");
  resume(model, trainer, bytes.find("adam") != std::string_view::npos);
}

}  // namespace

void run(std::string_view input) { exercise(with_header_length(input)); }

}  // namespace devmat::fuzz
