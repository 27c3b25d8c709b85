#include "fuzz.hpp"

#include <cstdio>
#include <cstdlib>

namespace devmat::fuzz {
namespace {

void read_value(const MetadataValue& value) {  // NOLINT(misc-no-recursion)
  for (int64_t i = 0; i < value.size(); ++i) {
    value.dtype() ? void(value.number(i)) : value.has_strings() ? void(value.string(i)) : read_value(value.array(i));
  }
}

void load_everything(const File& file) {
  bool quantised = false;
  for (const FileEntry& entry : file.entries()) {
    if (!entry.weight_format) continue;
    quantised = true;
    const Packed weight = file.load_packed(entry.name, cpu());
    require(static_cast<int64_t>(weight.bytes()) == entry.bytes && dequantize(weight).shape() == entry.shape,
            "a weight is what the list says");
  }
  if (quantised) return;
  const NamedTensors all = file.load_all(cpu());
  require(all.size() == file.entries().size(), "no tensor is left out");
  for (const FileEntry& entry : file.entries()) {
    const Tensor tensor = file.load(entry.name, cpu());
    require(tensor.dtype() == entry.dtype && tensor.shape() == entry.shape &&
                static_cast<int64_t>(tensor.bytes()) == entry.bytes,
            "a tensor is what the list says");
    require(elements_of(tensor) == elements_of(all.at(entry.name)), "both ways of loading agree");
    if (tensor.size() <= 8) require(to_string(tensor).ends_with(')'), "any value can be printed");
  }
}

}  // namespace

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "finding: %s\n", what);
  std::abort();
}

void require_refusal(const Error& error, std::initializer_list<devmat_status> allowed) {
  require(std::find(allowed.begin(), allowed.end(), error.status()) != allowed.end(), error.what());
  for (const unsigned char c : std::string_view(error.what()))
    require(c >= 0x20 && c != 0x7F, "a message is printable");
}

std::string elements_of(const Tensor& tensor) {
  std::string bytes(tensor.bytes(), '\0');
  tensor.to_host(bytes.data(), bytes.size());
  return bytes;
}

std::string with_header_length(std::string_view safetensors) {
  std::string bytes(safetensors);
  const size_t end = bytes.rfind('}');
  if (end == std::string::npos || end < 8) return bytes;
  const uint64_t length = end + 1 - 8;
  return bytes.replace(0, 8, reinterpret_cast<const char*>(&length), 8);
}

void exercise_file(std::string_view bytes, Format format) {
  try {
    const File file(bytes.data(), bytes.size());
    file.metadata();
    for (const auto& [key, value] : file.typed_metadata()) read_value(value);
    if (file.format() == format) load_everything(file);
  } catch (const Error& error) {
    // Running out of memory would mean that a header was believed before it was checked.
    require_refusal(error, {DEVMAT_ERROR_FORMAT, DEVMAT_ERROR_UNSUPPORTED});
  }
}

}  // namespace devmat::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  devmat::fuzz::run({reinterpret_cast<const char*>(data), size});
  return 0;
}
