#include "io/save.hpp"

#include "named.hpp"
#include "structs.hpp"

using namespace devmat;
using namespace devmat::capi;

namespace {

// Checked before the caller's arrays are read.
void require_count(int32_t count, const char* name) {
  if (count < 0 || count > static_cast<int64_t>(io::kMostEntries)) {
    fail(Status::kInvalidArgument, "{} is {}; it must be from 0 to {}", name, count, io::kMostEntries);
  }
}

template <class T>
T* item(T* const* array, const char* name, int32_t index) {
  if (non_null(array, name)[index] == nullptr) fail(Status::kInvalidArgument, "{}[{}] is NULL", name, index);
  return array[index];
}

io::SaveOptions get_options(const devmat_save_options* given) {
  io::SaveOptions options;
  if (given == nullptr) return options;
  const devmat_save_options o = get_struct(given, "options");
  if (o.format < 0 || o.format > DEVMAT_FORMAT_SAFETENSORS) {
    fail(Status::kInvalidArgument, "format is {}; use 0, DEVMAT_FORMAT_NPZ or DEVMAT_FORMAT_SAFETENSORS", o.format);
  }
  if (o.format != 0) options.format = static_cast<io::Format>(o.format);
  options.compress = o.compress != 0;
  require_count(o.metadata_count, "metadata_count");
  for (int32_t i = 0; i < o.metadata_count; ++i) {
    options.metadata.emplace_back(item(o.metadata_keys, "metadata_keys", i),
                                  item(o.metadata_values, "metadata_values", i));
  }
  return options;
}

}  // namespace

std::vector<io::NamedTensor> capi::get_named(const char* const* names, const devmat_tensor* const* tensors,
                                             int32_t count) {
  require_count(count, "count");
  std::vector<io::NamedTensor> named;
  for (int32_t i = 0; i < count; ++i) {
    const Tensor& tensor = item(tensors, "tensors", i)->value;
    named.push_back({item(names, "names", i), tensor});
  }
  return named;
}

devmat_status devmat_save(const char* path, const devmat_tensor* t, devmat_stream* stream) {
  return guard([&] { io::save(non_null(path, "path"), get(t, "t"), get_optional(stream)); });
}

devmat_status devmat_save_named(const char* path, const char* const* names, const devmat_tensor* const* tensors,
                                int32_t count, const devmat_save_options* options, devmat_stream* stream) {
  return guard([&] {
    const std::vector<io::NamedTensor> named = get_named(names, tensors, count);
    io::save_named(non_null(path, "path"), named, get_options(options), get_optional(stream));
  });
}
