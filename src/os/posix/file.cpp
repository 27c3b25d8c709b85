#include "os/file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <system_error>

namespace devmat::os {
namespace {

constexpr int64_t kMostPerCall = 1 << 30;  // macOS refuses more than INT_MAX

[[noreturn]] void throw_error(const char* step, int code = errno) {
  throw std::system_error(code, std::generic_category(), step);
}

template <class Call>
auto uninterrupted(Call&& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

Descriptor open_path(const std::string& path, int flags, mode_t mode = 0666) {
  return Descriptor(uninterrupted([&] { return open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode); }));
}

struct stat status_of(const Descriptor& file) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0) throw_error("cannot read the file's size");
  return status;
}

void require_regular(const struct stat& status) {
  if (S_ISDIR(status.st_mode)) throw_error("name a file, not a folder", EISDIR);
  if (!S_ISREG(status.st_mode)) throw_error("name a regular file, not a pipe or a device", ESPIPE);
}

std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

// Saving through a link must replace the file that it points to, which need not exist yet.
std::string follow_links(std::string path) {
  for (int hops = 0; hops < 40; ++hops) {
    char text[PATH_MAX];
    const ssize_t length = readlink(path.c_str(), text, sizeof(text));
    if (length <= 0) return path;
    path = (text[0] == '/' ? "" : folder_of(path)) + std::string(text, length);
  }
  throw_error("cannot follow the link", ELOOP);
}

std::string proc_path(const Descriptor& file) { return "/proc/self/fd/" + std::to_string(file.get()); }

Descriptor create_unnamed([[maybe_unused]] const std::string& folder) {
#ifdef O_TMPFILE
  Descriptor file = open_path(folder, O_TMPFILE | O_WRONLY);
  if (file && access(proc_path(file).c_str(), F_OK) == 0) return file;  // naming it later needs /proc
#endif
  return Descriptor();
}

}  // namespace

bool is_out_of_space(const std::error_code& code) noexcept { return code.value() == ENOSPC || code.value() == EDQUOT; }

Descriptor::~Descriptor() {
  if (value_ >= 0) close(value_);
}

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(const std::string& path) : file_(open_path(path, O_RDONLY | O_NONBLOCK)) {
  if (!file_) throw_error("cannot open the file");
  require_regular(status_of(file_));
}

int64_t InputFile::size() const { return status_of(file_).st_size; }

bool InputFile::read(int64_t offset, void* data, int64_t bytes) const {
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count = uninterrupted([&] {
      return pread(file_.get(), static_cast<char*>(data) + done, std::min(bytes - done, kMostPerCall), offset + done);
    });
    if (count < 0) throw_error("cannot read the file");
    if (count == 0) return false;
    done += count;
  }
  return true;
}

template <class Create>
void ReplacementFile::take_temporary_name(Create&& create) {
  static constinit std::atomic<uint64_t> serial{0};
  while (temporary_.empty()) {
    std::string name = folder_ + ".devmat-" + std::to_string(getpid()) + "-" + std::to_string(serial++) + ".tmp";
    if (create(name)) {
      temporary_ = std::move(name);
    } else if (errno != EEXIST) {
      throw_error("cannot create a file in its folder");
    }
  }
}

ReplacementFile::ReplacementFile(const std::string& path) : target_(follow_links(path)), folder_(folder_of(target_)) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || path.empty())) throw_error("cannot create the file");
  if (exists) require_regular(old);
  // A rename would succeed, but whoever protected the file did not want it replaced.
  if (exists && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) throw_error("cannot replace the file");
  file_ = create_unnamed(folder_);
  if (!file_) {
    take_temporary_name([&](const std::string& name) {
      file_ = open_path(name, O_WRONLY | O_CREAT | O_EXCL, exists ? 0600 : 0666);
      return static_cast<bool>(file_);
    });
  }
  if (!exists) return;
  // Not every user may give a file away, and not every file system has modes.
  const bool same_group =
      fchown(file_.get(), old.st_uid, old.st_gid) == 0 || fchown(file_.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
  fchmod(file_.get(), old.st_mode & (same_group ? 0777 : 0707));
}

ReplacementFile::~ReplacementFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void ReplacementFile::write(int64_t offset, const void* data, int64_t bytes) {
  // A write past this limit raises SIGXFSZ, which would end the host program.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(offset + bytes) > limit.rlim_cur) {
    throw_error("cannot write past the process's limit (ulimit -f)", EFBIG);
  }
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count = uninterrupted([&] {
      const char* rest = static_cast<const char*>(data) + done;
      return pwrite(file_.get(), rest, std::min(bytes - done, kMostPerCall), offset + done);
    });
    if (count <= 0) throw_error("cannot write the file", count < 0 ? errno : EIO);
    done += count;
  }
  size_ = std::max(size_, offset + bytes);
}

void ReplacementFile::commit() {
  // The data must be on the disk before the name is, and some file systems report a full disk only here.
  if (uninterrupted([&] { return fsync(file_.get()); }) != 0 && errno != EINVAL && errno != ENOTSUP) {
    throw_error("cannot write the file");
  }
  const std::string unnamed = proc_path(file_);
  take_temporary_name([&](const std::string& name) {
    return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  });
  if (rename(temporary_.c_str(), target_.c_str()) != 0) throw_error("cannot put the new file in place");
  temporary_.clear();
  // The save has happened, so this cannot fail it; it only makes the new name outlast a power cut.
  if (const Descriptor folder = open_path(folder_, O_RDONLY | O_DIRECTORY)) fsync(folder.get());
}

}  // namespace devmat::os
