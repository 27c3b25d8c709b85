#pragma once

#include <string_view>

#include "io/contents.hpp"
#include "io/source.hpp"

// NumPy's format for one array: a header that is a Python literal, then the elements.
namespace devmat::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// Fills in all of the entry but its name, from the .npy in its extent.
void read_npy_header(const Source& source, Entry& entry);

// Refuses a dtype that NumPy lacks.
std::string npy_header(const Tensor& tensor);

}  // namespace devmat::io
