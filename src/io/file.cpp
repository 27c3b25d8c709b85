#include "io/file.hpp"

#include <algorithm>

#include "io/elements.hpp"
#include "io/file_errors.hpp"
#include "io/gguf/gguf.hpp"
#include "io/identify.hpp"
#include "io/names.hpp"
#include "io/npy/npy.hpp"
#include "io/npy/npz.hpp"
#include "io/reader.hpp"
#include "io/safetensors/safetensors.hpp"
#include "io/safetensors/shards.hpp"
#include "ops/packed.hpp"
#include "runtime/streams.hpp"

namespace devmat::io {
namespace {

constexpr size_t kMostNamed = 20;  // in one message

Contents read_npy(const Source& source) {
  Contents contents{Format::kNpy, std::vector<Entry>(1), {}};
  contents.entries[0].extent = plain_extent(0, source.size());
  read_npy_header(source, contents.entries[0]);
  const int64_t end = contents.entries[0].start + contents.entries[0].bytes;
  if (source.size() - end >= std::ssize(kNpyMagic) && source.read(end, kNpyMagic.size()) == kNpyMagic) {
    fail(Status::kUnsupported,
         "it holds several arrays, one after another; read them by calling numpy.load() on the open file in turn, and "
         "save them as one .npz");
  }
  return contents;
}

Contents read_as(Format format, const Source& source) {
  switch (format) {
    case Format::kNpy: return read_npy(source);
    case Format::kNpz: return read_npz(source);
    case Format::kGguf: return read_gguf(source);
    default: return read_safetensors(source);
  }
}

Contents read_contents(const std::optional<std::string>& path, std::vector<Source>& sources) {
  const std::optional<Format> format = identify(sources[0]);
  Contents contents = format ? read_as(*format, sources[0]) : read_shards(path, sources);
  std::vector<std::string_view> names;
  names.reserve(contents.entries.size());
  for (const Entry& entry : contents.entries) names.push_back(entry.name);
  check_names(std::move(names), contents.metadata, Status::kFormat);
  return contents;
}

std::optional<Problem> damage_in(const Source& source, const Entry& entry) {
  try {
    Reader(source, entry.extent).finish();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.status() != Status::kFormat) throw;
    return Problem{true, error.what()};
  }
}

[[noreturn]] void refuse_unreadable(const std::string& label,
                                    const std::vector<std::pair<const Entry*, Problem>>& unreadable, size_t total) {
  std::string listed;
  for (size_t i = 0; i < std::min(unreadable.size(), kMostNamed); ++i) {
    listed += format("{}{} ({})", i > 0 ? ", " : "", quote(unreadable[i].first->name), unreadable[i].second.text);
  }
  if (unreadable.size() > kMostNamed) listed += format(", and {} more", unreadable.size() - kMostNamed);
  const bool damage =
      std::any_of(unreadable.begin(), unreadable.end(), [](const auto& one) { return one.second.damage; });
  fail(damage ? Status::kFormat : Status::kUnsupported,
       "{} of the {} tensors in {} cannot be loaded: {}. To go without them, load the others by name with "
       "devmat_file_load()",
       unreadable.size(), total, label, listed);
}

auto first_from(const std::vector<const Entry*>& by_name, std::string_view name) {
  return std::partition_point(by_name.begin(), by_name.end(), [&](const Entry* entry) { return entry->name < name; });
}

}  // namespace

File::File(const std::string& path) : File(quote(path), path, about_file(quote(path), [&] { return Source(path); })) {}

File::File(std::span<const std::byte> memory) : File("the file in memory", std::nullopt, Source(memory)) {}

File::File(std::string label, const std::optional<std::string>& path, Source source) : label_(std::move(label)) {
  sources_.push_back(std::move(source));
  contents_ = about_file(label_, [&] { return read_contents(path, sources_); });
  for (const Entry& entry : entries()) by_name_.push_back(&entry);
  std::sort(by_name_.begin(), by_name_.end(), [](const Entry* a, const Entry* b) { return a->name < b->name; });
}

const Entry* File::try_find(std::string_view name) const noexcept {
  const auto found = first_from(by_name_, name);
  return found != by_name_.end() && (*found)->name == name ? *found : nullptr;
}

// The names that sort next to `near`.
std::string File::some_names(std::string_view near) const {
  const auto count = std::ssize(by_name_);
  const auto shown = std::min<ptrdiff_t>(count, 4);
  const auto first = std::clamp<ptrdiff_t>(first_from(by_name_, near) - by_name_.begin() - 2, 0, count - shown);
  std::string text = shown < count ? "such as " : "";
  for (ptrdiff_t i = 0; i < shown; ++i) text += (i > 0 ? ", " : "") + quote(by_name_[first + i]->name);
  return text;
}

const Entry& File::find(std::optional<std::string_view> name) const {
  if (entries().empty()) fail(Status::kNotFound, "{} holds no tensors", label_);
  if (!name) {
    if (entries().size() == 1) return entries()[0];
    fail(Status::kInvalidArgument, "{} holds {} tensors; name one: {}", label_, entries().size(), some_names(""));
  }
  if (const Entry* entry = try_find(*name)) return *entry;
  if (format() == Format::kNpy) {
    fail(Status::kNotFound, "{} is a .npy, whose one tensor has no name; leave out {}", label_, quote(*name));
  }
  fail(Status::kNotFound, "{} has no tensor named {}; it has {}: {}", label_, quote(*name), entries().size(),
       some_names(*name));
}

std::string File::label_of(const Entry& entry) const {
  return format() == Format::kNpy ? label_ : devmat::format("{} in {}", quote(entry.name), label_);
}

void File::require_sound(const Entry& entry) const {
  if (!entry.problem) return;
  fail(entry.problem->damage ? Status::kFormat : Status::kUnsupported, "{}: {}", label_of(entry), entry.problem->text);
}

Packed File::load_packed(const Entry& entry, Device device, Stream* stream) const {
  require_sound(entry);
  if (!entry.blocks) return ops::pack(load(entry, device, stream), stream);
  Stream& on = runtime::stream_for(device, stream);
  on.refuse_if_recording("loading a file");
  return about_file(label_of(entry), [&] { return read_blocks(sources_, entry, on); });
}

std::vector<Tensor> File::load(std::span<const Entry* const> entries, Device device, Stream* stream) const {
  for (const Entry* entry : entries) {
    require_sound(*entry);
    if (entry->blocks) {
      fail(Status::kDType, "{} is quantised, as {}, so it is no tensor; load it with devmat_file_load_packed()",
           label_of(*entry), *entry->blocks);
    }
  }
  Stream& on = runtime::stream_for(device, stream);
  on.refuse_if_recording("loading a file");
  return about_file(entries.size() == 1 ? label_of(*entries[0]) : label_,
                    [&] { return read_elements(sources_, entries, on); });
}

Tensor File::load(const Entry& entry, Device device, Stream* stream) const {
  return load(std::array{&entry}, device, stream)[0];
}

std::vector<Tensor> File::load_all(Device device, Stream* stream) const {
  std::vector<const Entry*> all;
  std::vector<std::pair<const Entry*, Problem>> unreadable;
  for (const Entry& entry : entries()) {
    all.push_back(&entry);
    if (entry.problem) unreadable.emplace_back(&entry, *entry.problem);
  }
  if (format() == Format::kNpy) return load(all, device, stream);
  if (!unreadable.empty()) refuse_unreadable(label_, unreadable, all.size());
  try {
    return load(all, device, stream);
  } catch (const Error& error) {
    if (error.status() != Status::kFormat) throw;
    // Damaged data shows only when it is read, and reading many tensors at once does not tell whose it was.
    for (const Entry* entry : all) {
      if (const auto problem = damage_in(sources_[entry->source], *entry)) unreadable.emplace_back(entry, *problem);
    }
    if (unreadable.empty()) throw;
  }
  refuse_unreadable(label_, unreadable, all.size());
}

}  // namespace devmat::io
