#pragma once

#include <functional>
#include <span>

#include "core/packed.hpp"
#include "core/streams/stream.hpp"
#include "io/contents.hpp"
#include "io/source.hpp"

// Moving elements between files and devices, in bounded pieces.
namespace devmat::io {

// New tensors on the stream's device, one for each entry. No entry may have a problem.
std::vector<Tensor> read_elements(std::span<const Source> sources, std::span<const Entry* const> entries,
                                  Stream& stream);

// A quantised entry's blocks, read straight into the weight's memory.
Packed read_blocks(std::span<const Source> sources, const Entry& entry, Stream& stream);

// Hands `write` the elements in row-major order. `stream` is used if it is the tensor's device's.
void write_elements(const Tensor& tensor, Stream* stream, const std::function<void(const void*, int64_t)>& write);

}  // namespace devmat::io
