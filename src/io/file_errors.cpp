#include "io/file_errors.hpp"

#include <cerrno>
#include <system_error>

#include "core/error.hpp"

namespace devmat::io {

void rethrow_about(const std::string& label) {
  try {
    throw;
  } catch (const Error& error) {
    if (error.status() != Status::kFormat && error.status() != Status::kIo && error.status() != Status::kNotFound)
      throw;
    fail(error.status(), "{}: {}", label, error.what());
  } catch (const std::system_error& error) {
    const int code = error.code().value();
    const bool missing = code == ENOENT || code == ENOTDIR;
    const bool full = code == ENOSPC || code == EDQUOT;
    const char* advice = missing ? "; check the path"
                         : full  ? "; nothing was replaced, so make room and save again"
                                 : "";
    fail(missing ? Status::kNotFound : Status::kIo, "{}: {}{}", label, error.what(), advice);
  }
}

}  // namespace devmat::io
