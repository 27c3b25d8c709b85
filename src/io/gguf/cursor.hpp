#pragma once

#include <algorithm>
#include <cstring>

#include "io/contents.hpp"
#include "io/source.hpp"

namespace devmat::io::gguf {

// Reads a header from the front. Nothing states its length, so it comes in pieces.
class Cursor {
 public:
  explicit Cursor(const Source& source) noexcept : source_(source) {}

  int64_t position() const noexcept { return position_; }

  // Refuses a count of items that the file or a header cannot hold, before anything is allocated for them.
  void require(uint64_t count, uint64_t bytes_each) const {
    const uint64_t bytes = std::min<uint64_t>(count, INT64_MAX / bytes_each) * bytes_each;
    source_.require(position_, bytes);
    require_within(position_ + bytes, kMostIndexBytes, "bytes of GGUF header");
  }

  // Valid until the next call.
  std::string_view bytes(uint64_t count) {
    constexpr uint64_t kPiece = 64 << 10;
    require(count, 1);
    if (count > piece_.size() - used_) {
      piece_ = source_.read(position_, std::min<uint64_t>(std::max(count, kPiece), source_.size() - position_));
      used_ = 0;
    }
    position_ += static_cast<int64_t>(count);
    used_ += count;
    return std::string_view(piece_).substr(used_ - count, count);
  }

  template <class T>
  T number() {
    T value;
    memcpy(&value, bytes(sizeof(T)).data(), sizeof(T));
    return value;
  }

  std::string_view text() { return bytes(number<uint64_t>()); }

 private:
  const Source& source_;
  std::string piece_;
  size_t used_ = 0;
  int64_t position_ = 0;
};

// Reads `count` keys and their values.
void read_metadata(Cursor& cursor, uint64_t count, Contents& contents);

}  // namespace devmat::io::gguf
