#pragma once

#include <string>
#include <vector>

#include "core/tensor.hpp"

namespace devmat::io {

// The elements of a contiguous CPU tensor as NumPy writes them in one array: all of one width, and in one notation.
std::vector<std::string> format_elements(const Tensor& host);

}  // namespace devmat::io
