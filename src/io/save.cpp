#include "io/save.hpp"

#include <algorithm>

#include "io/elements.hpp"
#include "io/file_errors.hpp"
#include "io/names.hpp"
#include "io/npy/npy.hpp"
#include "io/npy/npz.hpp"
#include "io/safetensors/safetensors.hpp"
#include "io/text.hpp"
#include "runtime/streams.hpp"

namespace devmat::io {
namespace {

std::optional<Format> format_by_extension(const std::string& path) {
  const std::string lower = lower_case(path);
  if (lower.ends_with(".npy")) return Format::kNpy;
  if (lower.ends_with(".npz")) return Format::kNpz;
  if (lower.ends_with(".safetensors")) return Format::kSafetensors;
  return std::nullopt;
}

void check_stream(std::span<const NamedTensor> tensors, Stream* stream) {
  if (stream == nullptr) return;
  stream->refuse_if_recording("a save, which would wait");
  const auto is_there = [&](const NamedTensor& named) { return named.tensor.device() == stream->device(); };
  if (!tensors.empty() && std::none_of(tensors.begin(), tensors.end(), is_there)) {
    runtime::stream_for(tensors[0].tensor.device(), stream);  // refuses it
  }
}

void check_options(Format format, const SaveOptions& options) {
  if (format == Format::kNpy) {
    fail(Status::kInvalidArgument, "a .npy holds one tensor with no name; use .npz or .safetensors, or devmat_save()");
  }
  if (format == Format::kNpz && !options.metadata.empty()) {
    fail(Status::kInvalidArgument, "a .npz has no place for metadata; leave it out, or save as .safetensors");
  }
  if (format == Format::kSafetensors && options.compress) {
    fail(Status::kInvalidArgument, "a .safetensors cannot be compressed; save it as it is, or as .npz");
  }
  if (options.metadata.size() > kMostEntries) {
    fail(Status::kInvalidArgument, "{} metadata items are past the limit of {}", options.metadata.size(), kMostEntries);
  }
}

}  // namespace

void save(const std::string& path, const Tensor& tensor, Stream* stream) {
  if (format_by_extension(path).value_or(Format::kNpy) != Format::kNpy) {
    fail(Status::kInvalidArgument, "the format of {} needs a name for each tensor; use devmat_save_named(), or .npy",
         quote(path));
  }
  check_stream(std::array{NamedTensor{"", tensor}}, stream);
  const std::string header = npy_header(tensor);
  about_file(quote(path), [&] {
    os::ReplacementFile file(path);
    file.append(header);
    write_elements(tensor, stream, [&](const void* data, int64_t bytes) { file.append(data, bytes); });
    file.commit();
  });
}

void save_named(const std::string& path, std::span<const NamedTensor> tensors, const SaveOptions& options,
                Stream* stream) {
  const Format format = options.format.value_or(format_by_extension(path).value_or(Format::kSafetensors));
  check_options(format, options);
  check_stream(tensors, stream);
  std::vector<std::string_view> names;
  for (const NamedTensor& named : tensors) names.push_back(named.name);
  check_names(std::move(names), options.metadata, Status::kInvalidArgument);
  about_file(quote(path), [&] {
    require_within(tensors.size(), kMostEntries, "tensors");
    if (format == Format::kNpz) return write_npz(path, tensors, options.compress, stream);
    write_safetensors(path, tensors, options.metadata, stream);
  });
}

}  // namespace devmat::io
