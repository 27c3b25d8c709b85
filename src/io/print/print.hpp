#pragma once

#include <string>

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

namespace devmat::io {

// As NumPy's repr(), with the device if that is not the CPU.
std::string format_tensor(const Tensor& tensor, Stream* stream);

}  // namespace devmat::io
