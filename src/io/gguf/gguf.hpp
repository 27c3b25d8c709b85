#pragma once

#include <string_view>

#include "io/contents.hpp"
#include "io/source.hpp"

// llama.cpp's format, versions 2 and 3: typed metadata, a list of tensors, and then each one's data at an aligned
// offset.
namespace devmat::io {

inline constexpr std::string_view kGgufMagic = "GGUF";

Contents read_gguf(const Source& source);

}  // namespace devmat::io
