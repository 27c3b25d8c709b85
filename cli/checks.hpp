#pragma once

#include "devmat/cpp/tensor.hpp"

// What `devmat selftest` runs. Each compares with plain loops on the host, and throws if the device differs.
namespace devmat::cli {

// From the host to `device`, on to `via` and back, in several sizes and layouts.
void check_transfers(Device device, Device via);

void check_gemm(Device device, DType dtype);

}  // namespace devmat::cli
