#include "backend/cuda/platform.hpp"

#include <algorithm>

#include "backend/cuda/blas/cublas.hpp"
#include "backend/cuda/card.hpp"
#include "backend/cuda/driver/count.hpp"
#include "backend/cuda/driver/nvml.hpp"
#include "backend/cuda/driver/results.hpp"
#include "backend/cuda/nccl/nccl.hpp"
#include "core/error.hpp"
#include "os/environment.hpp"

namespace devmat::cuda {
namespace {

struct Machine {
  std::vector<std::unique_ptr<Card>> owned;
  std::vector<Backend*> cards;
};

// Starts the driver, or throws the reason why there is no card.
Machine* start_driver() {
  if (!driver().problem.empty()) throw Error(Status::kNoDevice, driver().problem);
  int count = 0;
  CUresult result = driver().cuInit(0);
  if (result == CUDA_SUCCESS) result = driver().cuDeviceGetCount(&count);
  if (result == CUDA_SUCCESS && count == 0) result = CUDA_ERROR_NO_DEVICE;
  if (result != CUDA_SUCCESS) {
    const std::optional<std::string> visible = os::variable("CUDA_VISIBLE_DEVICES");
    fail(Status::kNoDevice, "Starting the driver {} gave {}. {}{}", driver().path, result_name(result),
         start_advice(result), visible ? format(" CUDA_VISIBLE_DEVICES is {}.", quote(*visible)) : "");
  }
  auto machine = std::make_unique<Machine>();
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    machine->cards.push_back(machine->owned.emplace_back(std::make_unique<Card>(ordinal)).get());
  }
  return machine.release();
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
    if (!started_.load(std::memory_order_relaxed)) {
      if (const auto counted = count_without_starting()) return *counted;
    }
    const auto& all = machine().owned;
    return static_cast<int32_t>(std::count_if(all.begin(), all.end(), [](auto& card) { return card->may_work(); }));
  }

  const std::vector<Backend*>& cards(std::string* problem) override { return machine(problem).cards; }

  std::string diagnosis() override {
    std::string reason;
    const Machine& found = machine(&reason);
    if (!reason.empty()) return reason;
    std::string text = format("The driver {} supports CUDA {}.", driver().path, version_text(driver().version));
    for (const auto& card : found.owned) text += format("\n{}", describe(*card));
    if (machine().owned.size() > 1) text += format("\n{}", nccl::diagnosis());
    if (const std::string problem = nvml::problem(); !problem.empty()) {
      text += format("\nNVML is missing, so there are no temperatures or process lists ({}).", problem);
    }
    return text;
  }

  CollectiveLibrary* collective_library() override { return nccl::library(); }

 private:
  // A failure to start is not kept, since the driver may have been short of memory, or its daemon late.
  const Machine& machine(std::string* problem = nullptr) {
    started_.store(true, std::memory_order_relaxed);
    if (problem == nullptr && !driver().problem.empty()) return empty_;
    try {
      return machine_.get(start_driver);
    } catch (const Error& error) {
      if (problem != nullptr) *problem = error.what();
      return empty_;
    }
  }

  os::Lazy<Machine> machine_;
  const Machine empty_{};
  std::atomic<bool> started_{false};
};

}  // namespace

Platform& platform() {
  static constinit os::Lazy<CudaPlatform> instance;
  return instance.get();
}

}  // namespace devmat::cuda
