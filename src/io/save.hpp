#pragma once

#include <span>

#include "core/streams/stream.hpp"
#include "io/contents.hpp"

// Saves wait for their tensors, and are atomic.
namespace devmat::io {

struct SaveOptions {
  std::optional<Format> format;  // by default .npz if the path ends so, and .safetensors otherwise
  bool compress = false;
  Metadata metadata;
};

// As .npy.
void save(const std::string& path, const Tensor& tensor, Stream* stream);

// The stream serves the tensors on its device.
void save_named(const std::string& path, std::span<const NamedTensor> tensors, const SaveOptions& options,
                Stream* stream);

}  // namespace devmat::io
