#pragma once

#include <cuda.h>

#include <functional>
#include <string>
#include <vector>

#include "backends/cuda_double/control.hpp"
#include "support/child.hpp"
#include "support/support.hpp"

namespace devmat::test {

// Runs `body` in a new process, on the test double as the settings describe it. "GPUS=1" is one of the double's
// settings; a name that starts with CUDA_, DEVMAT_ or LD_ is taken as it is. "HIDE=libcublas" hides that library.
// The process runs the same test again, so the test must do nothing outside its bodies. `program` is a
// path to this program.
void on_machine(const std::vector<std::string>& settings, const std::function<void()>& body,
                const std::string& program = "/proc/self/exe");

// Whether the double was built with NVML.
bool has_nvml();

// A driver function, as the caller's own CUDA code would call it: CU(cuStreamCreate)(&stream, 0).
void* driver_symbol(const char* name);
#define CU(name) reinterpret_cast<decltype(&name)>(::devmat::test::driver_symbol(#name))
#define EXPECT_CU(name, ...) EXPECT_EQ(CU(name)(__VA_ARGS__), CUDA_SUCCESS)

// Starts CUDA as the caller would, and makes a device's primary context current.
CUcontext push_primary_context(int device);

inline CUdeviceptr address(const void* data) { return reinterpret_cast<CUdeviceptr>(data); }

inline Tensor ones_on(Device device, const Shape& shape, const Stream& stream = {}) {
  return ones(shape, DType::float32, device, stream);
}

using cuda_double::alive;
using cuda_double::counted;
using cuda_double::pending;
using cuda_double::reset_counts;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

}  // namespace devmat::test
