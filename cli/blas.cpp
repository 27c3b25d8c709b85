#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <memory>

#include "command.hpp"
#include "devmat/devmat.hpp"
#include "text.hpp"

#ifdef DEVMAT_BLAS_FILE
#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>
#endif

namespace devmat::cli {
namespace {

struct BlasOptions {
  std::string device;
  bool report = false;
  std::vector<std::string> command;
};

#ifdef DEVMAT_BLAS_FILE
// It lies beside libdevmat: in a build, in an install and in the wheel.
std::filesystem::path blas_library() {
  Dl_info loaded = {};
  if (dladdr(devmat_version(), &loaded) == 0) throw std::runtime_error("cannot tell where libdevmat is");
  std::filesystem::path path = std::filesystem::canonical(loaded.dli_fname).replace_filename(DEVMAT_BLAS_FILE);
  if (!std::filesystem::exists(path)) throw std::runtime_error(path.string() + " is missing; install devmat again");
  return path;
}

void prepend(const char* variable, const std::string& entry) {
  const char* const others = std::getenv(variable);
  setenv(variable, (others != nullptr && *others != '\0' ? entry + ':' + others : entry).c_str(), 1);
}

int run_with_blas(BlasOptions& options) {
  if (!options.device.empty()) {
    const Device device(options.device);
    device.synchronize();  // refuses one that does not work
    setenv("DEVMAT_BLAS_DEVICE", device.str().c_str(), 1);
  }
  if (options.report) setenv("DEVMAT_BLAS_REPORT", std::to_string(getpid()).c_str(), 1);

  // The loader splits LD_PRELOAD at spaces, and both lists at colons.
  const std::filesystem::path library = blas_library();
  if (library.string().find(':') != std::string::npos) {
    throw std::runtime_error("cannot preload " + library.string() + "; move devmat to a path without a colon");
  }
  const bool spaced = library.string().find(' ') != std::string::npos;
  if (spaced) prepend("LD_LIBRARY_PATH", library.parent_path());
  prepend("LD_PRELOAD", spaced ? library.filename() : library);

  std::vector<char*> arguments;
  arguments.reserve(options.command.size() + 1);
  for (std::string& word : options.command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  const int error = errno;
  std::cerr << "devmat: cannot run " << escaped(options.command[0]) << ": " << std::strerror(error) << '\n';
  return error == ENOENT ? 127 : 126;  // as a shell does
}
#else
int run_with_blas(BlasOptions& /*options*/) {
  throw std::runtime_error("this build has no libdevmat_blas, which needs Linux and DEVMAT_BUILD_BLAS");
}
#endif

}  // namespace

Command blas_command() {
  const auto options = std::make_shared<BlasOptions>();
  return {"blas",
          "Run the program that follows --, with its BLAS products done by devmat",
          {{"-d,--device", "A GPU for the products that repay their transfers (default: the CPU)", &options->device},
           {"--report", "List the calls, shapes and time on standard error, at exit", &options->report}},
          [options] { return run_with_blas(*options); },
          &options->command};
}

}  // namespace devmat::cli
