#include "os/file.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <system_error>
#include <vector>

#include "os/windows/api.hpp"

namespace devmat::os {
namespace {

constexpr int64_t kMostPerCall = 16 << 20;  // network drives fail on much more
constexpr DWORD kQuotaExceeded = 1295;      // ERROR_DISK_QUOTA_EXCEEDED, which MinGW's headers lack
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

[[noreturn]] void throw_error(const std::string& step, std::errc code) {
  throw std::system_error(std::make_error_code(code), step);
}

[[noreturn]] void throw_error(const char* step, DWORD code = GetLastError()) {
  switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: throw_error(step, std::errc::no_such_file_or_directory);
    case ERROR_ACCESS_DENIED: throw_error(step, std::errc::permission_denied);
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case kQuotaExceeded: throw_error(step, std::errc::no_space_on_device);
    default: throw_error(step + (": " + error_text(code)), std::errc::io_error);
  }
}

// With the prefix that lifts the limit of 260 characters.
std::wstring native_path(const std::string& path) {
  const std::optional<std::wstring> wide = to_utf16(path);
  if (!wide) throw_error("the path is not UTF-8", std::errc::illegal_byte_sequence);
  if (wide->starts_with(L"\\\\?\\")) return *wide;
  const std::wstring full = full_path(*wide);
  if (full.empty()) throw_error("cannot use the path", std::errc::no_such_file_or_directory);
  if (full.starts_with(L"\\\\.\\")) throw_error("name a regular file, not a pipe or a device", std::errc::invalid_seek);
  return full.starts_with(L"\\\\") ? L"\\\\?\\UNC" + full.substr(1) : L"\\\\?\\" + full;
}

// A handle has only 32 significant bits, and the invalid one is -1.
HANDLE handle_of(const Descriptor& file) { return LongToHandle(file.get()); }

Descriptor open_path(const std::wstring& path, DWORD access, DWORD creation, SECURITY_ATTRIBUTES* security = nullptr) {
  // With this flag a folder opens too, and can be named as one.
  const DWORD flags = creation == OPEN_EXISTING ? FILE_FLAG_BACKUP_SEMANTICS : FILE_ATTRIBUTE_NORMAL;
  return Descriptor(HandleToLong(CreateFileW(path.c_str(), access, kShareAll, security, creation, flags, nullptr)));
}

// Returns the file's attributes.
DWORD require_regular(const Descriptor& file) {
  if (GetFileType(handle_of(file)) != FILE_TYPE_DISK) {
    throw_error("name a regular file, not a pipe or a device", std::errc::invalid_seek);
  }
  BY_HANDLE_FILE_INFORMATION status{};
  if (GetFileInformationByHandle(handle_of(file), &status) == 0) throw_error("cannot read the file's attributes");
  if ((status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    throw_error("name a file, not a folder", std::errc::is_a_directory);
  }
  return status.dwFileAttributes;
}

OVERLAPPED position_at(int64_t offset) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return position;
}

// Who may use the file, as a security descriptor; empty if its file system does not say.
std::vector<std::byte> access_list(const std::wstring& path) {
  DWORD bytes = 0;
  GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &bytes);
  std::vector<std::byte> list(bytes);
  if (GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, list.data(), bytes, &bytes) == 0) list.clear();
  return list;
}

bool delete_on_close(const Descriptor& file, bool wanted) {
  FILE_DISPOSITION_INFO disposition{static_cast<BOOLEAN>(wanted)};
  return SetFileInformationByHandle(handle_of(file), FileDispositionInfo, &disposition, sizeof(disposition)) != 0;
}

// POSIX's rules let a file be replaced while it is being read. Only NTFS has them, since Windows 10.
bool rename_over_readers(const Descriptor& file, const std::wstring& target) {
  constexpr auto kFileRenameInfoEx = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  constexpr DWORD kReplaceWithPosixRules = 3;
  const auto name_bytes = static_cast<DWORD>(target.size() * sizeof(wchar_t));
  std::vector<std::byte> request(sizeof(FILE_RENAME_INFO) + name_bytes);
  memcpy(request.data(), &kReplaceWithPosixRules, sizeof(DWORD));
  memcpy(&request[offsetof(FILE_RENAME_INFO, FileNameLength)], &name_bytes, sizeof(DWORD));
  memcpy(&request[offsetof(FILE_RENAME_INFO, FileName)], target.data(), name_bytes);
  const auto size = static_cast<DWORD>(request.size());
  return SetFileInformationByHandle(handle_of(file), kFileRenameInfoEx, request.data(), size) != 0;
}

}  // namespace

bool is_out_of_space(const std::error_code& code) noexcept { return code == std::errc::no_space_on_device; }

Descriptor::~Descriptor() {
  if (value_ >= 0) CloseHandle(handle_of(*this));
}

InputFile::InputFile(const std::string& path) : file_(open_path(native_path(path), GENERIC_READ, OPEN_EXISTING)) {
  if (!file_) throw_error("cannot open the file");
  require_regular(file_);
}

int64_t InputFile::size() const {
  LARGE_INTEGER size{};
  if (GetFileSizeEx(handle_of(file_), &size) == 0) throw_error("cannot read the file's size");
  return size.QuadPart;
}

bool InputFile::read(int64_t offset, void* data, int64_t bytes) const {
  for (int64_t done = 0; done < bytes;) {
    OVERLAPPED position = position_at(offset + done);
    auto count = static_cast<DWORD>(std::min(bytes - done, kMostPerCall));
    const BOOL ok = ReadFile(handle_of(file_), static_cast<char*>(data) + done, count, &count, &position);
    if (ok == 0 && GetLastError() != ERROR_HANDLE_EOF) throw_error("cannot read the file");
    if (ok == 0 || count == 0) return false;
    done += count;
  }
  return true;
}

template <class Create>
void ReplacementFile::take_temporary_name(Create&& create) {
  static constinit std::atomic<uint64_t> serial{0};
  while (temporary_.empty()) {
    std::string name = folder_ + ".devmat-" + std::to_string(GetCurrentProcessId()) + "-" + std::to_string(serial++);
    name += ".tmp";
    if (const DWORD code = create(native_path(name)); code == ERROR_SUCCESS) {
      temporary_ = std::move(name);
    } else if (code != ERROR_FILE_EXISTS) {
      throw_error("cannot create a file in its folder", code);
    }
  }
}

ReplacementFile::ReplacementFile(const std::string& path) {
  std::wstring target = native_path(path);
  std::vector<std::byte> access;
  if (const Descriptor old = open_path(target, FILE_READ_ATTRIBUTES, OPEN_EXISTING)) {
    if ((require_regular(old) & FILE_ATTRIBUTE_READONLY) != 0) {
      throw_error("cannot replace the file", std::errc::permission_denied);
    }
    if ((GetFileAttributesW(target.c_str()) & FILE_ATTRIBUTE_REPARSE_POINT) != 0) {
      target =
          text_from([&](wchar_t* to, DWORD size) { return GetFinalPathNameByHandleW(handle_of(old), to, size, 0); });
      if (target.empty()) throw_error("cannot follow the link");
    }
    access = access_list(target);
  } else if (const DWORD code = GetLastError(); code != ERROR_FILE_NOT_FOUND && code != ERROR_PATH_NOT_FOUND) {
    throw_error("cannot create the file", code);
  } else if (GetFileAttributesW(target.c_str()) != INVALID_FILE_ATTRIBUTES) {
    throw_error("cannot follow the link", code);
  }
  target_ = to_utf8(target);
  folder_ = parent_of(target_) + "\\";
  SECURITY_ATTRIBUTES security{sizeof(security), access.empty() ? nullptr : access.data(), FALSE};
  take_temporary_name([&](const std::wstring& name) -> DWORD {
    file_ = open_path(name, GENERIC_WRITE | DELETE, CREATE_NEW, &security);
    return file_ ? ERROR_SUCCESS : GetLastError();
  });
  delete_on_close(file_, true);  // so that even a kill leaves nothing behind
}

ReplacementFile::~ReplacementFile() {
  if (!temporary_.empty()) delete_on_close(file_, true);
}

void ReplacementFile::write(int64_t offset, const void* data, int64_t bytes) {
  for (int64_t done = 0; done < bytes;) {
    OVERLAPPED position = position_at(offset + done);
    auto count = static_cast<DWORD>(std::min(bytes - done, kMostPerCall));
    if (WriteFile(handle_of(file_), static_cast<const char*>(data) + done, count, &count, &position) == 0) {
      throw_error("cannot write the file");
    }
    if (count == 0) throw_error("cannot write the file", std::errc::io_error);
    done += count;
  }
  size_ = std::max(size_, offset + bytes);
}

void ReplacementFile::commit() {
  const std::wstring from = native_path(temporary_);
  const std::wstring to = native_path(target_);
  // The data must be on the disk before the name is.
  if (FlushFileBuffers(handle_of(file_)) == 0 || !delete_on_close(file_, false)) throw_error("cannot write the file");
  if (!rename_over_readers(file_, to) &&
      MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) == 0) {
    throw_error("cannot put the new file in place; if the old one is open, close it");
  }
  temporary_.clear();
  file_ = Descriptor();
}

}  // namespace devmat::os
