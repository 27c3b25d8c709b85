#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <system_error>
#include <utility>

// Failures here are std::system_error, with a message that says which step failed.
namespace devmat::os {

#ifdef _WIN32
inline constexpr const char* kPathSeparators = "/\\:";
#else
inline constexpr const char* kPathSeparators = "/";
#endif

// Whether a failure means a full disk, or a quota that is used up.
bool is_out_of_space(const std::error_code& code) noexcept;

// An open file descriptor or handle, or none.
class Descriptor {
 public:
  explicit Descriptor(int value = -1) noexcept : value_(value) {}
  Descriptor(Descriptor&& other) noexcept : value_(std::exchange(other.value_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Descriptor();

  int get() const noexcept { return value_; }
  explicit operator bool() const noexcept { return value_ >= 0; }

 private:
  int value_;
};

// A regular file, which many threads may read at once. It is not mapped, because a mapping kills the process when
// someone truncates the file.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  // As it is now.
  int64_t size() const;
  // False if the file ends first.
  bool read(int64_t offset, void* data, int64_t bytes) const;

 private:
  Descriptor file_;
};

// A new file that takes the place of `path` in one step, on commit(). Until then `path` is untouched, and where the
// file system has unnamed files, even a kill leaves nothing behind.
class ReplacementFile {
 public:
  explicit ReplacementFile(const std::string& path);
  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;
  ~ReplacementFile();

  int64_t size() const noexcept { return size_; }
  void write(int64_t offset, const void* data, int64_t bytes);
  void append(const void* data, int64_t bytes) { write(size_, data, bytes); }
  void append(const std::string& text) { append(text.data(), static_cast<int64_t>(text.size())); }
  void commit();

 private:
  template <class Create>
  void take_temporary_name(Create&& create);

  std::string target_;     // with symbolic links followed
  std::string folder_;     // ends in a slash
  std::string temporary_;  // empty while the file has no name
  Descriptor file_;
  int64_t size_ = 0;
};

}  // namespace devmat::os
