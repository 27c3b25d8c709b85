#pragma once

#include <string>

// What the driver's result codes mean. The names are our own, since the toolkit's stub cannot give them.
namespace devmat::cuda {

// "CUDA_ERROR_NO_DEVICE (100)".
std::string result_name(int result);

// Whether all later work in the context fails too.
bool is_permanent(int result) noexcept;

// What to do when starting the driver, a context or our kernels gives this result.
const char* start_advice(int result) noexcept;

}  // namespace devmat::cuda
