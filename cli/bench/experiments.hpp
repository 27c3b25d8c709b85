#pragma once

#include "devmat/cpp/device.hpp"
#include "report.hpp"

// Each runs on `device`, and notes what it had to leave out for want of GPUs.
namespace devmat::cli {

void crossover_experiment(Device device, Report& report);
void transfers_experiment(Device device, Report& report);
void log_experiment(Device device, Report& report);
void two_gpus_experiment(Device device, Report& report);

}  // namespace devmat::cli
