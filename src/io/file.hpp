#pragma once

#include <span>
#include <string_view>

#include "core/packed.hpp"
#include "core/streams/stream.hpp"
#include "io/contents.hpp"
#include "io/source.hpp"

namespace devmat::io {

// An open tensor file of any format, whose list has been read and checked. Many threads may use it at once.
class File {
 public:
  explicit File(const std::string& path);
  // The memory must outlive the object.
  explicit File(std::span<const std::byte> memory);

  // The path in quotes, for messages.
  const std::string& label() const noexcept { return label_; }
  Format format() const noexcept { return contents_.format; }
  const std::vector<Entry>& entries() const noexcept { return contents_.entries; }
  const Metadata& metadata() const noexcept { return contents_.metadata; }
  const std::vector<TypedValue>& values() const noexcept { return contents_.values; }

  // Null if there is none.
  const Entry* try_find(std::string_view name) const noexcept;
  // With no name, the file's only entry.
  const Entry& find(std::optional<std::string_view> name) const;

  // A quantised entry, or a matrix of a float type.
  Packed load_packed(const Entry& entry, Device device, Stream* stream) const;
  // Each refuses an entry that is quantised or has a problem. Loading several at once is faster than one by one.
  Tensor load(const Entry& entry, Device device, Stream* stream) const;
  std::vector<Tensor> load(std::span<const Entry* const> entries, Device device, Stream* stream) const;
  // Refuses a file in which any has a problem, and names those.
  std::vector<Tensor> load_all(Device device, Stream* stream) const;

 private:
  File(std::string label, const std::optional<std::string>& path, Source source);
  std::string label_of(const Entry& entry) const;
  void require_sound(const Entry& entry) const;
  std::string some_names(std::string_view near) const;

  std::string label_;
  std::vector<Source> sources_;  // the file itself, or its shards
  Contents contents_;
  std::vector<const Entry*> by_name_;
};

}  // namespace devmat::io
