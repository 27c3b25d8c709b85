#include "io/reader.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

#include "core/error.hpp"

namespace devmat::io {
namespace {

constexpr int64_t kStep = 256 << 10;  // the checksum then finds the bytes in the cache

}  // namespace

class Reader::Inflater {
 public:
  Inflater(const Source& source, const Extent& extent)
      : source_(source), next_(extent.offset), end_(extent.offset + extent.stored_bytes) {
    if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  void read(Bytef* data, int64_t bytes) {
    stream_.next_out = data;
    stream_.avail_out = static_cast<uInt>(bytes);
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) refill(bytes);
      const int result = inflate(&stream_, Z_NO_FLUSH);
      if (result == Z_MEM_ERROR) throw std::bad_alloc();
      if (result != Z_OK && (result != Z_STREAM_END || stream_.avail_out > 0)) {
        fail(Status::kFormat, "the compressed data is damaged ({}); download or save the file again",
             stream_.msg != nullptr ? stream_.msg : "it ends early");
      }
    }
  }

 private:
  // Reads little for a header, so that listing an archive does not read its data.
  void refill(int64_t wanted) {
    const int64_t bytes = std::min(std::max<int64_t>(wanted, 512), end_ - next_);
    if (bytes > static_cast<int64_t>(input_.size())) input_.resize(bytes);
    source_.read(next_, input_.data(), bytes);
    next_ += bytes;
    stream_.next_in = input_.data();
    stream_.avail_in = static_cast<uInt>(bytes);
  }

  const Source& source_;
  int64_t next_;
  int64_t end_;
  std::vector<Bytef> input_;
  z_stream stream_{};
};

Reader::Reader(const Source& source, const Extent& extent)
    : source_(source), extent_(extent), inflater_(extent.deflated ? new Inflater(source, extent) : nullptr) {}

Reader::~Reader() = default;

void Reader::read(void* data, int64_t bytes) {
  if (bytes > left()) refuse_truncated(position_, bytes, extent_.bytes);
  for (auto* next = static_cast<Bytef*>(data); bytes > 0;) {
    const int64_t count = extent_.crc ? std::min(bytes, kStep) : bytes;
    if (inflater_) {
      inflater_->read(next, count);
    } else {
      source_.read(extent_.offset + position_, next, count);
    }
    if (extent_.crc) crc_ = static_cast<uint32_t>(crc32_z(crc_, next, count));
    position_ += count;
    next += count;
    bytes -= count;
  }
}

std::string Reader::read(int64_t bytes) {
  std::string text(bytes, '\0');
  read(text.data(), bytes);
  return text;
}

void Reader::skip(int64_t bytes) {
  const int64_t end = position_ + bytes;
  while (extent_.crc && position_ < end) read(std::min(end - position_, kStep));
  position_ = end;
}

void Reader::finish() {
  if (!extent_.crc) return;
  skip(left());
  if (crc_ != *extent_.crc) {
    fail(Status::kFormat, "the data is damaged: its CRC is {:08x}, not {:08x}; download or save the file again", crc_,
         *extent_.crc);
  }
}

}  // namespace devmat::io
