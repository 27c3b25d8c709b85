#include "io/file_errors.hpp"

#include <system_error>

#include "core/error.hpp"
#include "os/file.hpp"

namespace devmat::io {

void rethrow_about(const std::string& label) {
  try {
    throw;
  } catch (const Error& error) {
    if (error.status() != Status::kFormat && error.status() != Status::kIo && error.status() != Status::kNotFound)
      throw;
    fail(error.status(), "{}: {}", label, error.what());
  } catch (const std::system_error& error) {
    const std::error_code code = error.code();
    const bool missing = code == std::errc::no_such_file_or_directory || code == std::errc::not_a_directory;
    const bool full = os::is_out_of_space(code);
    const char* advice = missing ? "; check the path"
                         : full  ? "; nothing was replaced, so make room and save again"
                                 : "";
    fail(missing ? Status::kNotFound : Status::kIo, "{}: {}{}", label, error.what(), advice);
  }
}

}  // namespace devmat::io
