#pragma once

#include <optional>
#include <span>
#include <string>

#include "os/file.hpp"

namespace devmat::io {

// The bytes of a file, on disk or in the caller's memory. Many threads may read at once.
class Source {
 public:
  explicit Source(const std::string& path) : file_(path), size_(file_->size()) {}
  explicit Source(std::span<const std::byte> memory) noexcept
      : memory_(memory.data()), size_(static_cast<int64_t>(memory.size())) {}

  int64_t size() const noexcept { return size_; }

  // Each refuses a range that passes the end, before it allocates.
  void require(uint64_t offset, uint64_t bytes) const;
  void read(int64_t offset, void* data, int64_t bytes) const;
  std::string read(uint64_t offset, uint64_t bytes) const;

  // Refuses a file that someone has resized since it was opened, so that its list may no longer fit its data.
  void require_unchanged() const;

 private:
  std::optional<os::InputFile> file_;
  const std::byte* memory_ = nullptr;
  int64_t size_;
};

// Refuses a file that has fewer bytes than it says.
[[noreturn]] void refuse_truncated(uint64_t offset, uint64_t bytes, int64_t size);

}  // namespace devmat::io
