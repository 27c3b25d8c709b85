#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/backend.hpp"

namespace devmat::runtime {

// The device's back end, not yet started. For a GPU that is not there, the error says how many are, or why none is.
Backend& backend(Device device);

// The CPU, then every working device of every platform.
std::vector<Device> list_devices();

// These speak of gpu:N.
int32_t num_gpus() noexcept;
Device try_gpu(int32_t index) noexcept;
// Every GPU that works, or the CPU alone.
std::vector<Device> try_all_gpus();
// The working GPU with the most free memory, or the CPU if none has `bytes`.
Device best_device(size_t bytes) noexcept;
std::string gpu_diagnosis();

// One that serves all these devices, or null.
CollectiveLibrary* collective_library(std::span<const Device> devices);

Device default_device() noexcept;
void set_default_device(Device device);

int32_t num_threads();
void set_num_threads(int32_t count);

}  // namespace devmat::runtime
