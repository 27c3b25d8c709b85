#include "io/file.hpp"

#include <algorithm>

#include "io/elements.hpp"
#include "io/file_errors.hpp"
#include "io/identify.hpp"
#include "io/names.hpp"
#include "io/npy.hpp"
#include "io/npz.hpp"
#include "io/safetensors.hpp"
#include "runtime/streams.hpp"

namespace devmat::io {
namespace {

Contents read_npy(const Source& source) {
  Contents contents{Format::kNpy, std::vector<Entry>(1), {}};
  contents.entries[0].extent = plain_extent(0, source.size());
  read_npy_header(source, contents.entries[0]);
  return contents;
}

Contents read_contents(const Source& source) {
  const Format format = identify(source);
  Contents contents = format == Format::kNpy   ? read_npy(source)
                      : format == Format::kNpz ? read_npz(source)
                                               : read_safetensors(source);
  std::vector<std::string_view> names;
  names.reserve(contents.entries.size());
  for (const Entry& entry : contents.entries) names.push_back(entry.name);
  check_names(std::move(names), contents.metadata, Status::kFormat);
  return contents;
}

auto first_from(const std::vector<const Entry*>& by_name, std::string_view name) {
  return std::partition_point(by_name.begin(), by_name.end(), [&](const Entry* entry) { return entry->name < name; });
}

}  // namespace

File::File(const std::string& path) : File(quote(path), about_file(quote(path), [&] { return Source(path); })) {}

File::File(std::span<const std::byte> memory) : File("the file in memory", Source(memory)) {}

File::File(std::string label, Source source)
    : label_(std::move(label)),
      source_(std::move(source)),
      contents_(about_file(label_, [&] { return read_contents(source_); })) {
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

std::vector<Tensor> File::load(std::span<const Entry* const> entries, Device device, Stream* stream) const {
  const auto label_of = [&](const Entry& entry) {
    return format() == Format::kNpy ? label_ : devmat::format("{} in {}", quote(entry.name), label_);
  };
  for (const Entry* entry : entries) {
    if (!entry->problem) continue;
    fail(entry->problem->damage ? Status::kFormat : Status::kUnsupported, "{}: {}", label_of(*entry),
         entry->problem->text);
  }
  Stream& on = runtime::stream_for(device, stream);
  on.refuse_if_recording("loading a file");
  return about_file(entries.size() == 1 ? label_of(*entries[0]) : label_,
                    [&] { return read_elements(source_, entries, on); });
}

Tensor File::load(const Entry& entry, Device device, Stream* stream) const {
  return load(std::array{&entry}, device, stream)[0];
}

std::vector<std::optional<Tensor>> File::load_all(Device device, Stream* stream) const {
  std::vector<const Entry*> sound;
  for (const Entry& entry : entries()) {
    if (!entry.problem) sound.push_back(&entry);
  }
  std::vector<Tensor> loaded = load(sound, device, stream);
  std::vector<std::optional<Tensor>> tensors(entries().size());
  for (size_t i = 0; i < sound.size(); ++i) tensors[sound[i] - entries().data()] = std::move(loaded[i]);
  return tensors;
}

}  // namespace devmat::io
