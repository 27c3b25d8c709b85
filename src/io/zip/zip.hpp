#pragma once

#include <memory>
#include <string_view>

#include "io/contents.hpp"
#include "io/source.hpp"

// As much of the zip format (PKWARE's APPNOTE) as .npz needs: stored and deflated members, and Zip64.
namespace devmat::io::zip {

inline constexpr std::string_view kLocalMagic = "PK\3\4";
inline constexpr std::string_view kCentralMagic = "PK\1\2";
inline constexpr std::string_view kEndMagic = "PK\5\6";
inline constexpr std::string_view kEnd64Magic = "PK\6\6";
inline constexpr std::string_view kLocatorMagic = "PK\6\7";

inline constexpr uint16_t kStored = 0;
inline constexpr uint16_t kDeflated = 8;
inline constexpr uint16_t kUtf8Flag = 0x800;
inline constexpr uint16_t kZip64Tag = 1;
inline constexpr uint32_t kSeeZip64 = UINT32_MAX;  // in a field whose value is in the Zip64 record
inline constexpr size_t kLongestName = UINT16_MAX;

// The members, each with its name and extent, and a problem if it is encrypted or compressed in another way. No two
// overlap, and none claims more than its stored bytes can inflate to.
std::vector<Entry> read_directory(const Source& source);

class Writer {
 public:
  Writer(os::ReplacementFile& file, bool compress);
  ~Writer();

  void begin_member(const std::string& name);
  void write(const void* data, int64_t bytes);
  void end_member();
  void finish();

 private:
  class Deflater;

  std::string shared_fields(size_t extra_bytes) const;
  std::string local_header() const;

  os::ReplacementFile& file_;
  std::unique_ptr<Deflater> deflater_;
  std::string directory_;
  uint64_t count_ = 0;

  std::string name_;  // these three are the current member's
  int64_t header_offset_ = 0;
  Extent extent_;
};

}  // namespace devmat::io::zip
