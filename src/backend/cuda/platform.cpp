#include "backend/cuda/platform.hpp"

#include <algorithm>
#include <cstdlib>

#include "backend/cuda/card.hpp"
#include "backend/cuda/count.hpp"
#include "backend/cuda/cublas.hpp"
#include "backend/cuda/nvml.hpp"
#include "backend/cuda/results.hpp"
#include "core/error.hpp"

namespace devmat::cuda {
namespace {

// What starting the driver found.
struct Machine {
  std::vector<std::unique_ptr<Card>> owned;
  std::vector<Backend*> cards;
  std::string problem;
};

std::string start_driver(Machine& machine) {
  if (!driver().problem.empty()) return driver().problem;
  int count = 0;
  CUresult result = driver().cuInit(0);
  if (result == CUDA_SUCCESS) result = driver().cuDeviceGetCount(&count);
  if (result == CUDA_SUCCESS && count == 0) result = CUDA_ERROR_NO_DEVICE;
  if (result != CUDA_SUCCESS) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return format("Starting the driver {} gave {}. {}{}", driver().path, result_name(result), start_advice(result),
                  visible != nullptr ? format(" CUDA_VISIBLE_DEVICES is {}.", quote(visible)) : "");
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    machine.cards.push_back(machine.owned.emplace_back(std::make_unique<Card>(ordinal)).get());
  }
  return "";
}

std::string describe(Card& card) {
  try {
    card.default_stream();
    const Cublas& blas = card.cublas();
    return format("{} ({}) works; {}", card.device(), std::get<std::string>(card.property("name").value_or("unnamed")),
                  blas.problem.empty() ? format("products run on {} ({}).", blas.version, blas.path) : blas.problem);
  } catch (const Error& error) {
    return error.what();
  }
}

class CudaPlatform final : public Platform {
 public:
  int32_t count() override {
    if (!driver().problem.empty()) return 0;
    if (machine_.peek() == nullptr) {
      if (const auto counted = count_without_starting()) return *counted;
    }
    const auto& all = machine().owned;
    return static_cast<int32_t>(std::count_if(all.begin(), all.end(), [](auto& card) { return card->may_work(); }));
  }

  const std::vector<Backend*>& cards() override { return machine().cards; }

  std::string diagnosis() override {
    if (!machine().problem.empty()) return machine().problem;
    std::string text = format("The driver {} supports CUDA {}.", driver().path, version_text(driver().version));
    for (const auto& card : machine().owned) text += "\n" + describe(*card);
    if (const std::string problem = nvml::problem(); !problem.empty()) {
      text += format("\nNVML is missing, so there are no temperatures or process lists ({}).", problem);
    }
    return text;
  }

 private:
  Machine& machine() {
    return machine_.get([] {
      auto machine = std::make_unique<Machine>();
      machine->problem = start_driver(*machine);
      return machine.release();
    });
  }

  os::Lazy<Machine> machine_;
};

constinit os::Lazy<CudaPlatform> instance;

}  // namespace

Platform& platform() { return instance.get(); }

}  // namespace devmat::cuda
