#pragma once

#include <span>

#include "core/streams/stream.hpp"
#include "io/contents.hpp"
#include "io/source.hpp"

// NumPy's format for named arrays: a zip of .npy files.
namespace devmat::io {

Contents read_npz(const Source& source);

void write_npz(const std::string& path, std::span<const NamedTensor> tensors, bool compress, Stream* stream);

}  // namespace devmat::io
