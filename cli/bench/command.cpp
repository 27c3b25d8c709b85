#include "../command.hpp"

#include <iostream>
#include <map>

#include "../facts.hpp"
#include "experiments.hpp"

namespace devmat::cli {
namespace {

struct BenchArguments {
  std::string experiment;
  std::string device;
  bool json = false;
  bool quick = false;
};

int run(const BenchArguments& arguments) {
  const std::map<std::string, void (*)(Device, Report&)> experiments = {{"crossover", crossover_experiment},
                                                                        {"transfers", transfers_experiment},
                                                                        {"log", log_experiment},
                                                                        {"two-gpus", two_gpus_experiment}};
  const auto found = experiments.find(arguments.experiment);
  if (found == experiments.end()) {
    std::string names;
    for (const auto& entry : experiments) names += (names.empty() ? "" : ", ") + entry.first;
    throw std::runtime_error("there is no experiment \"" + arguments.experiment + "\"; choose one of " + names);
  }
  const Device device = arguments.device.empty() ? try_all_gpus()[0] : Device(arguments.device);
  Report report(arguments.quick);
  report.note("Measured on " + describe(device) + ".");
  found->second(device, report);
  std::cout << (arguments.json ? report.json(found->first) : report.text());
  return 0;
}

}  // namespace

Command bench_command() {
  const auto arguments = std::make_shared<BenchArguments>();
  return {"bench",
          "Time an experiment that shows where a GPU's time goes",
          {{"experiment",
            "crossover: the size at which the GPU beats the CPU\n"
            "transfers: bandwidth and latency, pageable, pinned and peer\n"
            "log: 1000 small products, read back one at a time, once, or from a graph\n"
            "two-gpus: two products on one GPU, against one on each of two",
            &arguments->experiment},
           {"-d,--device", "Where to run; by default the first GPU, or else the CPU", &arguments->device},
           {"--json", "Write JSON instead of a table", &arguments->json},
           {"--quick", "Use tiny sizes and time once, only to try it out", &arguments->quick}},
          [arguments] { return run(*arguments); }};
}

}  // namespace devmat::cli
