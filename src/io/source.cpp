#include "io/source.hpp"

#include <cstring>

#include "core/error.hpp"

namespace devmat::io {
namespace {

[[noreturn]] void refuse_changed(int64_t before, int64_t now) {
  fail(Status::kIo, "the file changed while it was open: it had {} bytes, and has {}; open it again", before, now);
}

}  // namespace

void refuse_truncated(uint64_t offset, uint64_t bytes, int64_t size) {
  fail(Status::kFormat,
       "the file is truncated or damaged: it needs {} at byte {}, but ends at byte {}; download or save it again",
       format_bytes(bytes), offset, size);
}

void Source::require(uint64_t offset, uint64_t bytes) const {
  const auto size = static_cast<uint64_t>(size_);
  if (offset > size || bytes > size - offset) refuse_truncated(offset, bytes, size_);
}

void Source::read(int64_t offset, void* data, int64_t bytes) const {
  require(offset, bytes);
  if (bytes == 0) return;
  if (!file_) {
    memcpy(data, memory_ + offset, bytes);
  } else if (!file_->read(offset, data, bytes)) {
    refuse_changed(size_, file_->size());
  }
}

std::string Source::read(uint64_t offset, uint64_t bytes) const {
  require(offset, bytes);
  std::string text(bytes, '\0');
  read(static_cast<int64_t>(offset), text.data(), static_cast<int64_t>(bytes));
  return text;
}

void Source::require_unchanged() const {
  const int64_t now = file_ ? file_->size() : size_;
  if (now != size_) refuse_changed(size_, now);
}

}  // namespace devmat::io
