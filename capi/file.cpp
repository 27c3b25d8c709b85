#include "io/file.hpp"

#include <algorithm>

#include "packed.hpp"

using namespace devmat;
using namespace devmat::capi;

static_assert(DEVMAT_FORMAT_NPY == static_cast<int32_t>(io::Format::kNpy));
static_assert(DEVMAT_FORMAT_NPZ == static_cast<int32_t>(io::Format::kNpz));
static_assert(DEVMAT_FORMAT_SAFETENSORS == static_cast<int32_t>(io::Format::kSafetensors));
static_assert(DEVMAT_FORMAT_GGUF == static_cast<int32_t>(io::Format::kGguf));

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

// Null where the format has only text.
const io::TypedValue* typed_value(const devmat_file* file, int32_t index) {
  return file != nullptr && index >= 0 && index < std::ssize(file->value.values()) ? &file->value.values()[index]
                                                                                   : nullptr;
}

// Its data is null if the item is no string.
std::string_view metadata_string(const devmat_file* file, int32_t index, int64_t item) {
  const io::TypedValue* value = typed_value(file, index);
  if (value == nullptr)
    return has_metadata(file, index) && item == 0 ? file->value.metadata()[index].second : std::string_view();
  if (item < 0 || item >= std::ssize(value->starts) - 1) return {};
  return {&value->bytes[value->starts[item]], static_cast<size_t>(value->starts[item + 1] - value->starts[item] - 1)};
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

devmat_weight_format devmat_file_tensor_weight_format(const devmat_file* file, int32_t index) {
  return from_entry(file, index, [](const io::Entry& entry) {
    return static_cast<devmat_weight_format>(entry.blocks.value_or(WeightFormat{}));
  });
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

int64_t devmat_file_metadata_length(const devmat_file* file, int32_t index) {
  const io::TypedValue* value = typed_value(file, index);
  if (value != nullptr && value->is_array) return value->length;
  return has_metadata(file, index) ? -1 : 0;
}

devmat_dtype devmat_file_metadata_dtype(const devmat_file* file, int32_t index) {
  const io::TypedValue* value = typed_value(file, index);
  return value != nullptr ? static_cast<devmat_dtype>(value->dtype.value_or(DType{})) : 0;
}

const void* devmat_file_metadata_numbers(const devmat_file* file, int32_t index) {
  const io::TypedValue* value = typed_value(file, index);
  return value != nullptr && value->dtype ? value->bytes.data() : nullptr;
}

const char* devmat_file_metadata_string(const devmat_file* file, int32_t index, int64_t item) {
  return metadata_string(file, index, item).data();
}

int64_t devmat_file_metadata_string_bytes(const devmat_file* file, int32_t index, int64_t item) {
  return std::ssize(metadata_string(file, index, item));
}

int32_t devmat_file_metadata_array(const devmat_file* file, int32_t index, int64_t item) {
  const io::TypedValue* value = typed_value(file, index);
  return value != nullptr && item >= 0 && item < std::ssize(value->arrays) ? value->arrays[item] : 0;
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

devmat_status devmat_file_load_packed(const devmat_file* file, const char* name, devmat_device device,
                                      devmat_stream* stream, devmat_packed** out) {
  return produce(out, [&] {
    const io::File& open = get(file, "file");
    return open.load_packed(find(open, name), get_device(device), get_optional(stream));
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
