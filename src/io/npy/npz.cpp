#include "io/npy/npz.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/elements.hpp"
#include "io/identify.hpp"
#include "io/npy/npy.hpp"
#include "io/zip/zip.hpp"

namespace devmat::io {
namespace {

constexpr std::string_view kSuffix = ".npy";

// Folders, and what macOS adds when it zips one.
bool is_clutter(const Entry& entry) {
  return (entry.name.ends_with('/') && entry.extent.bytes == 0) || entry.name.starts_with("__MACOSX/") ||
         entry.name == ".DS_Store" || entry.name.ends_with("/.DS_Store");
}

bool is_pickle(const Entry& entry) { return entry.name == "data.pkl" || entry.name.ends_with("/data.pkl"); }

// As in NumPy, one damaged member leaves the others readable.
void read_member_header(const Source& source, Entry& entry) {
  try {
    read_npy_header(source, entry);
  } catch (const Error& error) {
    if (error.status() != Status::kFormat) throw;
    entry.problem = {true, error.what()};
  }
}

// Whoever unzips the archive turns its names into paths.
void require_member_name(const std::string& name) {
  std::string path = '/' + name;
  std::replace(path.begin(), path.end(), '\\', '/');
  if (path.starts_with("//") || path.find("/../") != std::string::npos) {
    fail(Status::kInvalidArgument,
         "the name {} would lead outside the folder if the .npz were unzipped; rename it, or save as .safetensors",
         quote(name));
  }
  if (name.size() + kSuffix.size() > zip::kLongestName) {
    fail(Status::kInvalidArgument, "a name of {} bytes is too long for .npz; save as .safetensors", name.size());
  }
}

}  // namespace

Contents read_npz(const Source& source) {
  std::vector<Entry> entries = zip::read_directory(source);
  if (std::any_of(entries.begin(), entries.end(), is_pickle)) refuse_pickle();
  std::erase_if(entries, is_clutter);
  bool any_array = entries.empty();
  for (Entry& entry : entries) {
    if (!entry.problem) read_member_header(source, entry);
    const bool has_suffix = entry.name.ends_with(kSuffix);
    if (has_suffix) entry.name.resize(entry.name.size() - kSuffix.size());
    any_array |= has_suffix || !entry.stored_dtype.empty();
  }
  if (!any_array) {
    fail(Status::kFormat, "the file is a zip archive with no .npy in it (its first member is {}); unzip it first",
         quote(entries[0].name));
  }
  return {Format::kNpz, std::move(entries), {}};
}

void write_npz(const std::string& path, std::span<const NamedTensor> tensors, bool compress, Stream* stream) {
  std::vector<std::string> headers;
  for (const auto& [name, tensor] : tensors) {
    require_member_name(name);
    headers.push_back(npy_header(tensor));
  }
  os::ReplacementFile file(path);
  zip::Writer archive(file, compress);
  for (size_t i = 0; i < tensors.size(); ++i) {
    archive.begin_member(tensors[i].name + std::string(kSuffix));
    archive.write(headers[i].data(), static_cast<int64_t>(headers[i].size()));
    write_elements(tensors[i].tensor, stream, [&](const void* data, int64_t bytes) { archive.write(data, bytes); });
    archive.end_member();
  }
  archive.finish();
  file.commit();
}

}  // namespace devmat::io
