#include <algorithm>

#include "io/bytes.hpp"
#include "io/text.hpp"
#include "io/zip/zip.hpp"

namespace devmat::io::zip {
namespace {

constexpr int64_t kEndBytes = 22;
constexpr int64_t kLocatorBytes = 20;
constexpr int64_t kEnd64Bytes = 56;
constexpr int64_t kLocalBytes = 30;
constexpr uint64_t kMostInflation = 1032;  // deflate spends at least 2 bits on a match of 258 bytes
constexpr uint16_t kEncryptedFlag = 1;

struct Directory {
  uint64_t count;
  uint64_t bytes;
  uint64_t offset;
};

struct Member {
  std::string_view name;
  uint64_t flags;
  uint64_t method;
  uint32_t crc;
  uint64_t stored_bytes;
  uint64_t bytes;
  uint64_t header_offset;
};

[[noreturn]] void refuse(const std::string& what) {
  fail(Status::kFormat, "the zip archive is truncated or damaged: {}; download or save it again", what);
}

// A record's fields, after its magic number.
Fields record(std::string_view bytes, std::string_view magic, const char* what) {
  Fields fields(bytes, what);
  if (fields.bytes(magic.size()) != magic) refuse(format("{} is not where it should be", what));
  return fields;
}

Directory read_end64(const Source& source, Fields locator) {
  locator.bytes(4);  // the disk
  const std::string bytes = source.read(locator.number(8), kEnd64Bytes);
  Fields end = record(bytes, kEnd64Magic, "the Zip64 end record");
  end.bytes(28);  // its size, versions, disks, and this disk's count
  return {end.number(8), end.number(8), end.number(8)};
}

Directory find_directory(const Source& source) {
  // Only a comment may follow the end record.
  const int64_t tail_bytes = std::min<int64_t>(source.size(), kLocatorBytes + kEndBytes + UINT16_MAX);
  const std::string bytes = source.read(source.size() - tail_bytes, tail_bytes);
  const std::string_view tail = bytes;
  const size_t at = tail_bytes < kEndBytes ? std::string_view::npos : tail.rfind(kEndMagic, tail_bytes - kEndBytes);
  if (at == std::string_view::npos) refuse("it has no directory at its end");
  if (at >= kLocatorBytes && tail.substr(at - kLocatorBytes).starts_with(kLocatorMagic)) {
    return read_end64(source, record(tail.substr(at - kLocatorBytes), kLocatorMagic, "the Zip64 locator"));
  }
  Fields end = record(tail.substr(at), kEndMagic, "the end record");
  end.bytes(6);  // disks, and this disk's count
  return {end.number(2), end.number(4), end.number(4)};
}

void read_zip64_fields(Fields extra, Member& member) {
  while (extra.left() >= 4) {
    const uint64_t tag = extra.number(2);
    Fields values(extra.bytes(extra.number(2)), "a Zip64 field");
    if (tag != kZip64Tag) continue;
    for (uint64_t* field : {&member.bytes, &member.stored_bytes, &member.header_offset}) {
      if (*field == kSeeZip64) *field = values.number(8);
    }
  }
}

Member read_member(Fields& directory) {
  if (directory.bytes(kCentralMagic.size()) != kCentralMagic) refuse("its directory is not where it should be");
  Member member{};
  directory.bytes(4);  // versions
  member.flags = directory.number(2);
  member.method = directory.number(2);
  directory.bytes(4);  // time and date
  member.crc = static_cast<uint32_t>(directory.number(4));
  member.stored_bytes = directory.number(4);
  member.bytes = directory.number(4);
  const uint64_t name_bytes = directory.number(2);
  const uint64_t extra_bytes = directory.number(2);
  const uint64_t comment_bytes = directory.number(2);
  directory.bytes(8);  // disk and attributes
  member.header_offset = directory.number(4);
  member.name = directory.bytes(name_bytes);
  read_zip64_fields(Fields(directory.bytes(extra_bytes), "a zip member's extra field"), member);
  directory.bytes(comment_bytes);
  return member;
}

int64_t find_data(const Source& source, const Member& member) {
  const std::string bytes = source.read(member.header_offset, kLocalBytes + member.name.size());
  Fields header = record(bytes, kLocalMagic, "a member's header");
  header.bytes(22);  // what the directory says too
  const uint64_t name_bytes = header.number(2);
  const uint64_t offset = member.header_offset + kLocalBytes + name_bytes + header.number(2);
  if (name_bytes != member.name.size() || header.bytes(name_bytes) != member.name) {
    refuse(format("{} has another name in its own header", quote(member.name)));
  }
  source.require(offset, member.stored_bytes);
  return static_cast<int64_t>(offset);
}

Entry make_entry(const Source& source, const Member& member) {
  Entry entry;
  entry.name = (member.flags & kUtf8Flag) != 0 ? std::string(member.name) : from_code_page_437(member.name);
  entry.extent = plain_extent(find_data(source, member), static_cast<int64_t>(member.stored_bytes));
  const bool deflated = member.method == kDeflated;
  if ((member.flags & kEncryptedFlag) != 0) {
    entry.problem = {false, "it is encrypted; unzip the archive first"};
  } else if (!deflated && member.method != kStored) {
    entry.problem = {false, format("it is compressed by zip method {}, not deflate; unzip it first", member.method)};
  } else if (deflated ? member.bytes / kMostInflation > member.stored_bytes : member.bytes != member.stored_bytes) {
    refuse(format("{} claims to hold {} in {}", quote(member.name), format_bytes(member.bytes),
                  format_bytes(member.stored_bytes)));
  } else {
    entry.extent.bytes = static_cast<int64_t>(member.bytes);
    entry.extent.deflated = deflated;
    entry.extent.crc = member.crc;
  }
  return entry;
}

}  // namespace

std::vector<Entry> read_directory(const Source& source) {
  const Directory place = find_directory(source);
  require_within(place.count, kMostEntries, "zip members");
  require_within(place.bytes, kMostIndexBytes, "bytes of zip directory");
  const std::string bytes = source.read(place.offset, place.bytes);
  std::vector<Entry> entries;
  std::vector<std::pair<uint64_t, uint64_t>> spans;
  for (Fields directory(bytes, "the zip directory"); directory.left() > 0;) {
    require_within(entries.size() + 1, kMostEntries, "zip members");
    const Member member = read_member(directory);
    const Extent& extent = entries.emplace_back(make_entry(source, member)).extent;
    spans.emplace_back(member.header_offset, extent.offset + extent.stored_bytes);
  }
  // Writers without Zip64 let the count wrap.
  if (static_cast<uint16_t>(entries.size()) != static_cast<uint16_t>(place.count) && place.count != UINT16_MAX) {
    refuse(format("its directory lists {} of {} members", entries.size(), place.count));
  }
  std::sort(spans.begin(), spans.end());
  for (size_t i = 1; i < spans.size(); ++i) {
    if (spans[i].first < spans[i - 1].second) refuse(format("two members overlap at byte {}", spans[i].first));
  }
  return entries;
}

}  // namespace devmat::io::zip
