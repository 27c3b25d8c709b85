#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Files for tests, with their bytes put together by hand from the formats' descriptions.
namespace devmat::test {

// A new folder, removed with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  // Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;
  // Sorted.
  std::vector<std::string> names() const;

 private:
  std::string path_;
};

std::string little_endian(uint64_t value, size_t width);

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string npy_bytes(const std::string& dictionary, const std::string& data, int version = 1);
std::string safetensors_bytes(const std::string& json, const std::string& data);

struct ZipMember {
  std::string name;
  std::string data;
  int method = 0;  // the data is stored as it is, whatever this says
  int flags = 0;
  int64_t claimed_bytes = -1;   // the size once inflated, if not the data's
  int64_t claimed_offset = -1;  // of its header, if not the true one
};

std::string zip_bytes(const std::vector<ZipMember>& members, const std::string& comment = "");

}  // namespace devmat::test
