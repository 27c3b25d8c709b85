#pragma once

#include <span>
#include <string_view>

#include "core/streams/stream.hpp"
#include "io/contents.hpp"
#include "io/source.hpp"

// Hugging Face's format: the length of a JSON header, the header, then every tensor's elements with no gaps.
namespace devmat::io {

inline constexpr std::string_view kMetadataKey = "__metadata__";

Contents read_safetensors(const Source& source);

// What the JSON says, before it is checked against the file: extents count from the end of the header.
Contents parse_safetensors_header(const std::string& json);

void write_safetensors(const std::string& path, std::span<const NamedTensor> tensors, const Metadata& metadata,
                       Stream* stream);

}  // namespace devmat::io
