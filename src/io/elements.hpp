#pragma once

#include <functional>
#include <span>

#include "core/streams/stream.hpp"
#include "io/contents.hpp"
#include "io/source.hpp"

// Moving elements between files and devices, in bounded pieces.
namespace devmat::io {

// New tensors on the stream's device, one for each entry. No entry may have a problem.
std::vector<Tensor> read_elements(const Source& source, std::span<const Entry* const> entries, Stream& stream);

// Hands `write` the elements in row-major order. `stream` is used if it is the tensor's device's.
void write_elements(const Tensor& tensor, Stream* stream, const std::function<void(const void*, int64_t)>& write);

}  // namespace devmat::io
