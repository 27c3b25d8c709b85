#pragma once

#include <map>
#include <optional>

#include "devmat/cpp/metadata.hpp"
#include "devmat/cpp/packed.hpp"

namespace devmat {
inline namespace v1 {

enum class Format : devmat_format {
  npy = DEVMAT_FORMAT_NPY,
  npz = DEVMAT_FORMAT_NPZ,
  safetensors = DEVMAT_FORMAT_SAFETENSORS,
  gguf = DEVMAT_FORMAT_GGUF,
};

using NamedTensors = std::map<std::string, Tensor>;
using Metadata = std::map<std::string, std::string>;

struct FileEntry {
  std::string name;
  std::optional<DType> dtype;
  std::string stored_dtype;
  Shape shape;
  int64_t bytes = 0;
  std::string problem;                                       // why it cannot be loaded; empty if it can be
  std::optional<WeightFormat> weight_format = std::nullopt;  // if it is quantised, and needs load_packed()
};

namespace detail {
// C would stop at a NUL, and use another path or name than was given.
inline const char* c_string(const std::string& text) {
  if (text.find('\0') != std::string::npos) {
    throw Error(DEVMAT_ERROR_INVALID_ARGUMENT, "a path, a name or a metadata item has a NUL in it; leave that out");
  }
  return text.c_str();
}

// Named tensors as the two arrays that C takes.
struct NamedHandles {
  explicit NamedHandles(const NamedTensors& tensors) {
    for (const auto& [name, tensor] : tensors) {
      names.push_back(c_string(name));
      handles.push_back(tensor.handle());
    }
  }

  std::vector<const char*> names;
  std::vector<const devmat_tensor*> handles;
};
}  // namespace detail

// An open .npy, .npz, .safetensors, GGUF or index of shards. Its copies share one handle.
class File {
 public:
  explicit File(const std::string& path)
      : handle_(detail::call_for_handle(devmat_file_release, devmat_file_open, detail::c_string(path))) {}
  // The bytes must outlive the File.
  File(const void* data, size_t bytes)
      : handle_(detail::call_for_handle(devmat_file_release, devmat_file_open_memory, data, bytes)) {}

  devmat_file* handle() const noexcept { return handle_.get(); }
  Format format() const noexcept { return static_cast<Format>(devmat_file_format(handle())); }

  std::vector<FileEntry> entries() const {
    std::vector<FileEntry> list;
    for (int32_t i = 0; i < devmat_file_tensor_count(handle()); ++i) {
      FileEntry& entry = list.emplace_back();
      entry.name = devmat_file_tensor_name(handle(), i);
      if (const devmat_dtype dtype = devmat_file_tensor_dtype(handle(), i)) entry.dtype = static_cast<DType>(dtype);
      entry.stored_dtype = devmat_file_tensor_stored_dtype(handle(), i);
      entry.shape.assign(devmat_file_tensor_shape(handle(), i),
                         devmat_file_tensor_shape(handle(), i) + devmat_file_tensor_ndim(handle(), i));
      entry.bytes = devmat_file_tensor_bytes(handle(), i);
      if (const char* problem = devmat_file_tensor_problem(handle(), i)) entry.problem = problem;
      if (const auto blocks = devmat_file_tensor_weight_format(handle(), i)) entry.weight_format = WeightFormat(blocks);
    }
    return list;
  }

  Metadata metadata() const {
    Metadata items;
    for (int32_t i = 0; i < devmat_file_metadata_count(handle()); ++i) {
      items.emplace(devmat_file_metadata_key(handle(), i), devmat_file_metadata_value(handle(), i));
    }
    return items;
  }

  std::map<std::string, MetadataValue> typed_metadata() const {
    std::map<std::string, MetadataValue> items;
    for (int32_t i = 0; i < devmat_file_metadata_count(handle()); ++i) {
      items.emplace(devmat_file_metadata_key(handle(), i), MetadataValue(handle_, i));
    }
    return items;
  }

  Packed load_packed(const std::string& name, Device device = default_device(), const Stream& stream = {}) const {
    return Packed::from_call(devmat_file_load_packed, handle(), detail::c_string(name), device.handle(),
                             stream.handle());
  }

  Tensor load(const std::string& name, Device device = default_device(), const Stream& stream = {}) const {
    return Tensor::from_call(devmat_file_load, handle(), detail::c_string(name), device.handle(), stream.handle());
  }

  // Throws if any entry is quantised or has a problem. To go without those, load() the others.
  NamedTensors load_all(Device device = default_device(), const Stream& stream = {}) const {
    std::vector<devmat_tensor*> handles(static_cast<size_t>(devmat_file_tensor_count(handle())));
    std::vector<Tensor> owners(handles.size());
    check(devmat_file_load_all(handle(), detail::length(handles), device.handle(), stream.handle(), handles.data()));
    std::transform(handles.begin(), handles.end(), owners.begin(), Tensor::adopt);
    NamedTensors tensors;
    int32_t index = 0;
    for (Tensor& tensor : owners) tensors.emplace(devmat_file_tensor_name(handle(), index++), std::move(tensor));
    return tensors;
  }

 private:
  std::shared_ptr<devmat_file> handle_;
};

// A file's only tensor.
inline Tensor load(const std::string& path, Device device = default_device(), const Stream& stream = {}) {
  return Tensor::from_call(devmat_load, detail::c_string(path), nullptr, device.handle(), stream.handle());
}

// As .npy.
inline void save(const std::string& path, const Tensor& tensor, const Stream& stream = {}) {
  check(devmat_save(detail::c_string(path), tensor.handle(), stream.handle()));
}

struct SaveOptions {
  Metadata metadata;             // for .safetensors
  bool compress = false;         // for .npz
  std::optional<Format> format;  // by default .npz if the path ends so, and .safetensors otherwise
};

inline void save_named(const std::string& path, const NamedTensors& tensors, const SaveOptions& options = {},
                       const Stream& stream = {}) {
  const auto [names, handles] = detail::NamedHandles(tensors);
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : options.metadata) {
    keys.push_back(detail::c_string(key));
    values.push_back(detail::c_string(value));
  }
  auto settings = detail::blank<devmat_save_options>();
  settings.format = static_cast<devmat_format>(options.format.value_or(Format{}));
  settings.compress = options.compress ? 1 : 0;
  settings.metadata_keys = keys.data();
  settings.metadata_values = values.data();
  settings.metadata_count = detail::length(keys);
  check(devmat_save_named(detail::c_string(path), names.data(), handles.data(), detail::length(names), &settings,
                          stream.handle()));
}

}  // namespace v1
}  // namespace devmat
