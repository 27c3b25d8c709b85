#include "io/file.hpp"

#include <algorithm>

#include "handles.hpp"

using namespace devmat;
using namespace devmat::capi;

static_assert(DEVMAT_FORMAT_NPY == static_cast<int32_t>(io::Format::kNpy));
static_assert(DEVMAT_FORMAT_NPZ == static_cast<int32_t>(io::Format::kNpz));
static_assert(DEVMAT_FORMAT_SAFETENSORS == static_cast<int32_t>(io::Format::kSafetensors));

struct devmat_file final {
  explicit devmat_file(io::File file) noexcept : value(std::move(file)) {}
  const io::File value;
};

namespace {

// read(entry), or 0 if there is no such entry.
template <class Read>
auto from_entry(const devmat_file* file, int32_t index, Read&& read) -> decltype(read(io::Entry())) {
  if (index < 0 || index >= devmat_file_tensor_count(file)) return {};
  return read(file->value.entries()[index]);
}

bool has_metadata(const devmat_file* file, int32_t index) {
  return index >= 0 && index < devmat_file_metadata_count(file);
}

const io::Entry& find(const io::File& file, const char* name) {
  return file.find(name != nullptr ? std::optional<std::string_view>(name) : std::nullopt);
}

}  // namespace

devmat_status devmat_load(const char* path, const char* name, devmat_device device, devmat_stream* stream,
                          devmat_tensor** out) {
  return produce(out, [&] {
    const io::File file(non_null(path, "path"));
    return file.load(find(file, name), get_device(device), get_optional(stream));
  });
}

devmat_status devmat_file_open(const char* path, devmat_file** out) {
  return produce(out, [&] { return io::File(non_null(path, "path")); });
}

devmat_status devmat_file_open_memory(const void* data, size_t bytes, devmat_file** out) {
  return produce(out, [&] {
    if (bytes > PTRDIFF_MAX) fail(Status::kInvalidArgument, "bytes is {}, which no buffer can have", bytes);
    return io::File(std::span(static_cast<const std::byte*>(bytes > 0 ? non_null(data, "data") : data), bytes));
  });
}

void devmat_file_release(devmat_file* file) { delete file; }

devmat_format devmat_file_format(const devmat_file* file) {
  return file != nullptr ? static_cast<devmat_format>(file->value.format()) : 0;
}

int32_t devmat_file_tensor_count(const devmat_file* file) {
  return file != nullptr ? static_cast<int32_t>(file->value.entries().size()) : 0;
}

const char* devmat_file_tensor_name(const devmat_file* file, int32_t index) {
  return from_entry(file, index, [](const io::Entry& entry) { return entry.name.c_str(); });
}

devmat_dtype devmat_file_tensor_dtype(const devmat_file* file, int32_t index) {
  return from_entry(file, index,
                    [](const io::Entry& entry) { return static_cast<devmat_dtype>(entry.dtype.value_or(DType{})); });
}

const char* devmat_file_tensor_stored_dtype(const devmat_file* file, int32_t index) {
  return from_entry(file, index, [](const io::Entry& entry) { return entry.stored_dtype.c_str(); });
}

int32_t devmat_file_tensor_ndim(const devmat_file* file, int32_t index) {
  return from_entry(file, index, [](const io::Entry& entry) { return static_cast<int32_t>(entry.shape.size()); });
}

const int64_t* devmat_file_tensor_shape(const devmat_file* file, int32_t index) {
  return from_entry(file, index, [](const io::Entry& entry) { return entry.shape.data(); });
}

int64_t devmat_file_tensor_bytes(const devmat_file* file, int32_t index) {
  return from_entry(file, index, [](const io::Entry& entry) { return entry.bytes; });
}

const char* devmat_file_tensor_problem(const devmat_file* file, int32_t index) {
  return from_entry(file, index,
                    [](const io::Entry& entry) { return entry.problem ? entry.problem->text.c_str() : nullptr; });
}

int32_t devmat_file_metadata_count(const devmat_file* file) {
  return file != nullptr ? static_cast<int32_t>(file->value.metadata().size()) : 0;
}

const char* devmat_file_metadata_key(const devmat_file* file, int32_t index) {
  return has_metadata(file, index) ? file->value.metadata()[index].first.c_str() : nullptr;
}

const char* devmat_file_metadata_value(const devmat_file* file, int32_t index) {
  return has_metadata(file, index) ? file->value.metadata()[index].second.c_str() : nullptr;
}

devmat_status devmat_file_find(const devmat_file* file, const char* name, int32_t* out) {
  return produce(out, [&] {
    const io::File& open = get(file, "file");
    return static_cast<int32_t>(&find(open, name) - open.entries().data());
  });
}

devmat_status devmat_file_load(const devmat_file* file, const char* name, devmat_device device, devmat_stream* stream,
                               devmat_tensor** out) {
  return produce(out, [&] {
    const io::File& open = get(file, "file");
    return open.load(find(open, name), get_device(device), get_optional(stream));
  });
}

devmat_status devmat_file_load_all(const devmat_file* file, int32_t count, devmat_device device, devmat_stream* stream,
                                   devmat_tensor** tensors) {
  return guard([&] {
    const int32_t total = devmat_file_tensor_count(file);
    if (tensors != nullptr) std::fill_n(tensors, std::min(count, total), nullptr);
    const io::File& open = get(file, "file");
    if (count != total) fail(Status::kInvalidArgument, "count is {}, but the file has {} tensors", count, total);
    if (count > 0) non_null(tensors, "tensors");
    std::vector<Ref<devmat_tensor>> handles;
    for (const Tensor& tensor : open.load_all(get_device(device), get_optional(stream))) {
      handles.push_back(make_ref<devmat_tensor>(tensor));
    }
    for (int32_t i = 0; i < count; ++i) tensors[i] = handles[i].detach();
  });
}
