#pragma once

#include <optional>

#include "devmat/cpp/device.hpp"

// What the subcommands say about devices.
namespace devmat::cli {

// Nothing if the device cannot give the reading.
std::optional<int64_t> try_int(Device device, const char* key);
std::optional<std::string> try_text(Device device, const char* key);

// "cpu (AMD EPYC, avx512, 2 threads)", "gpu:0 (NVIDIA H100, cuBLAS 13.1.0)".
std::string describe(Device device);

// A GPU without cuBLAS.
bool uses_built_in_gemm(Device device);

// The GPUs that work; none if there is none.
std::vector<Device> working_gpus();

}  // namespace devmat::cli
