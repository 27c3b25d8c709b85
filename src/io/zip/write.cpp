#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

#include "io/bytes.hpp"
#include "io/zip/zip.hpp"

// Every member gets Zip64 fields, so archives past 4 GiB take no path of their own.
namespace devmat::io::zip {
namespace {

constexpr uint16_t kVersion = 45;                        // 4.5, the first with Zip64
constexpr uint16_t kMadeOnUnix = 3 << 8 | kVersion;      // which gives the attributes their meaning
constexpr uint32_t kAttributes = 0100644U << 16;         // a regular file, rw-r--r--
constexpr uint32_t kTimeAndDate = (1U << 5 | 1U) << 16;  // 1 January 1980, so that equal tensors give equal files
constexpr int64_t kStep = 1 << 20;

std::string zip64_field(std::initializer_list<int64_t> values) {
  std::string field;
  put_number(field, kZip64Tag, 2);
  put_number(field, 8 * values.size(), 2);
  for (const int64_t value : values) put_number(field, value, 8);
  return field;
}

std::string end64_and_locator(uint64_t count, uint64_t bytes, uint64_t offset) {
  std::string end(kEnd64Magic);
  put_number(end, 44, 8);  // the bytes that follow
  put_number(end, kMadeOnUnix, 2);
  put_number(end, kVersion, 2);
  put_number(end, 0, 8);  // disks
  for (const uint64_t value : {count, count, bytes, offset}) put_number(end, value, 8);
  end += kLocatorMagic;
  put_number(end, 0, 4);
  put_number(end, offset + bytes, 8);
  put_number(end, 1, 4);  // disks in all
  return end;
}

}  // namespace

class Writer::Deflater {
 public:
  Deflater() {
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;
  ~Deflater() { deflateEnd(&stream_); }

  void write(os::ReplacementFile& file, const Bytef* data, int64_t bytes, int flush) {
    stream_.next_in = data;
    stream_.avail_in = static_cast<uInt>(bytes);
    do {
      stream_.next_out = output_;
      stream_.avail_out = sizeof(output_);
      deflate(&stream_, flush);  // with room for output, it cannot fail
      file.append(output_, stream_.next_out - output_);
    } while (stream_.avail_out == 0);
    if (flush == Z_FINISH) deflateReset(&stream_);
  }

 private:
  z_stream stream_{};
  Bytef output_[128 << 10];
};

Writer::Writer(os::ReplacementFile& file, bool compress) : file_(file), deflater_(compress ? new Deflater : nullptr) {}

Writer::~Writer() = default;

// What a member's own header and its line of the directory have in common.
std::string Writer::shared_fields(size_t extra_bytes) const {
  std::string fields;
  put_number(fields, kVersion, 2);
  put_number(fields, kUtf8Flag, 2);
  put_number(fields, deflater_ ? kDeflated : kStored, 2);
  for (const uint32_t value : {kTimeAndDate, extent_.crc.value_or(0), kSeeZip64, kSeeZip64}) {
    put_number(fields, value, 4);
  }
  put_number(fields, name_.size(), 2);
  put_number(fields, extra_bytes, 2);
  return fields;
}

std::string Writer::local_header() const {
  const std::string extra = zip64_field({extent_.bytes, extent_.stored_bytes});
  return std::string(kLocalMagic) + shared_fields(extra.size()) + name_ + extra;
}

void Writer::begin_member(const std::string& name) {
  name_ = name;
  header_offset_ = file_.size();
  extent_ = {};
  file_.append(local_header());
  extent_.offset = file_.size();
}

void Writer::write(const void* data, int64_t bytes) {
  for (int64_t first = 0; first < bytes; first += kStep) {
    const Bytef* step = static_cast<const Bytef*>(data) + first;
    const int64_t count = std::min(kStep, bytes - first);
    extent_.crc = static_cast<uint32_t>(crc32_z(extent_.crc.value_or(0), step, count));
    if (deflater_) {
      deflater_->write(file_, step, count, Z_NO_FLUSH);
    } else {
      file_.append(step, count);
    }
  }
  extent_.bytes += bytes;
}

void Writer::end_member() {
  if (deflater_) deflater_->write(file_, nullptr, 0, Z_FINISH);
  extent_.stored_bytes = file_.size() - extent_.offset;
  const std::string header = local_header();
  file_.write(header_offset_, header.data(), static_cast<int64_t>(header.size()));

  const std::string extra = zip64_field({extent_.bytes, extent_.stored_bytes, header_offset_});
  directory_ += kCentralMagic;
  put_number(directory_, kMadeOnUnix, 2);
  directory_ += shared_fields(extra.size());
  put_number(directory_, 0, 6);  // comment, disk and internal attributes
  put_number(directory_, kAttributes, 4);
  put_number(directory_, kSeeZip64, 4);
  directory_ += name_ + extra;
  require_within(directory_.size(), kMostIndexBytes, "bytes of zip directory");
  ++count_;
}

void Writer::finish() {
  const uint64_t offset = file_.size();
  // NumPy knows an empty archive by the plain end record at its start.
  std::string end = count_ > 0 ? end64_and_locator(count_, directory_.size(), offset) : "";
  end += kEndMagic;
  put_number(end, 0, 4);  // disks
  for (int copy = 0; copy < 2; ++copy) put_number(end, std::min<uint64_t>(count_, UINT16_MAX), 2);
  put_number(end, directory_.size(), 4);
  put_number(end, std::min<uint64_t>(offset, kSeeZip64), 4);
  put_number(end, 0, 2);  // comment
  file_.append(directory_);
  file_.append(end);
}

}  // namespace devmat::io::zip
