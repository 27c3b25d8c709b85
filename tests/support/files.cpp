#include "support/files.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

namespace devmat::test {
namespace {

uint32_t crc32_of(const std::string& bytes) {
  uint32_t crc = UINT32_MAX;
  for (const char byte : bytes) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc % 2 != 0 ? 0xEDB88320U : 0);
  }
  return ~crc;
}

}  // namespace

ScratchFolder::ScratchFolder() {
  std::random_device random;
  do {
    path_ = (std::filesystem::temp_directory_path() / ("devmat-test-" + std::to_string(random()))).string();
  } while (!std::filesystem::create_directory(path_));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(std::filesystem::path(*this / name), std::ios::binary) << bytes;
  return *this / name;
}

std::string ScratchFolder::read(const std::string& name) const {
  std::string bytes(std::filesystem::file_size(*this / name), '\0');
  std::ifstream(std::filesystem::path(*this / name), std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

std::vector<std::string> ScratchFolder::names() const {
  std::vector<std::string> list;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) list.push_back(entry.path().filename().string());
  std::sort(list.begin(), list.end());
  return list;
}

std::string little_endian(uint64_t value, size_t width) {
  std::string bytes;
  for (; bytes.size() < width; value >>= 8) bytes += static_cast<char>(value);
  return bytes;
}

std::string npy_bytes(const std::string& dictionary, const std::string& data, int version) {
  return "\x93NUMPY" + little_endian(version, 2) + little_endian(dictionary.size() + 1, version == 1 ? 2 : 4) +
         dictionary + "\n" + data;
}

std::string safetensors_bytes(const std::string& json, const std::string& data) {
  return little_endian(json.size(), 8) + json + data;
}

std::string zip_bytes(const std::vector<ZipMember>& members, const std::string& comment) {
  std::string body;
  std::string directory;
  for (const ZipMember& member : members) {
    const std::string shared = little_endian(20, 2) + little_endian(member.flags, 2) + little_endian(member.method, 2) +
                               little_endian(0, 4) + little_endian(crc32_of(member.data), 4) +
                               little_endian(member.data.size(), 4) +
                               little_endian(member.claimed_bytes < 0 ? member.data.size() : member.claimed_bytes, 4) +
                               little_endian(member.name.size(), 2) + little_endian(0, 2);
    directory += "PK\1\2" + little_endian(20, 2) + shared + little_endian(0, 10) +
                 little_endian(member.claimed_offset < 0 ? body.size() : member.claimed_offset, 4) + member.name;
    body += "PK\3\4" + shared + member.name + member.data;
  }
  return body + directory + "PK\5\6" + little_endian(0, 4) + little_endian(members.size(), 2) +
         little_endian(members.size(), 2) + little_endian(directory.size(), 4) + little_endian(body.size(), 4) +
         little_endian(comment.size(), 2) + comment;
}

}  // namespace devmat::test
