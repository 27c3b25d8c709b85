#include "os/gpu_libraries.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "os/environment.hpp"
#include "os/library.hpp"

#ifdef __linux__
#include <sys/auxv.h>
#endif

namespace devmat::os {
namespace {

// The folder of the running program, and those of the links that it was started through.
std::vector<std::string> program_folders() {
  std::vector<std::string> folders;
#ifdef __linux__
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  const auto* started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  for (const char* name : {started_as, static_cast<const char*>(program_invocation_name), program.c_str()}) {
    // A relative name may have come to mean another file.
    if (name != nullptr && fs::equivalent(name, program, error)) {
      folders.push_back(fs::absolute(name, error).parent_path());
    }
  }
#endif
  return folders;
}

// The paths that are `root`, taken as it is, followed by a match of a shell pattern; sorted.
std::vector<std::string> matches(const std::string& root, const std::string& pattern) {
  std::string escaped;
  for (const char c : root) escaped += c == '/' ? std::string{c} : std::string{'\\', c};
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  if (::glob((escaped + pattern).c_str(), 0, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

}  // namespace

std::string cuda_driver_file() { return "libcuda.so.1"; }

std::string cublas_file(int major) { return "libcublas.so." + std::to_string(major); }

std::string cublas_lt_file(int major) { return "libcublasLt.so." + std::to_string(major); }

std::string nccl_file() { return "libnccl.so.2"; }

std::string vulkan_loader_file() {
#ifdef __APPLE__
  return "libvulkan.1.dylib";
#else
  return "libvulkan.so.1";
#endif
}

std::vector<std::string> nvml_files() { return {"libnvidia-ml.so.1"}; }

std::vector<std::string> cuda_library_folders(const std::string& wheel) {
  std::vector<std::string> folders = {""};
  const auto add = [&](const std::string& root, const std::string& pattern) {
    for (const std::string& folder : matches(root, pattern + "/")) {
      if (std::find(folders.begin(), folders.end(), folder) == folders.end()) folders.push_back(folder);
    }
  };
  const auto add_under = [&](const char* variable, const std::string& pattern) {
    if (const std::string root = setting(variable); root.starts_with('/')) add(root, pattern);
  };
  const std::string in_wheel = "/nvidia/" + wheel + "/lib";
  // Inside our own wheel, NVIDIA's are next door.
  add(own_folder(), "/.." + in_wheel);
  add(own_folder(), "/../.." + in_wheel);
  // A Python that runs us, from an environment that was never activated. Its own path may be a link out of it.
  for (const std::string& folder : program_folders()) add(folder, "/../lib*/python3*/*-packages" + in_wheel);
  for (const char* toolkit : {"CUDA_HOME", "CUDA_PATH"}) {
    add_under(toolkit, "/lib64");
    add_under(toolkit, "/lib");
  }
  add_under("CONDA_PREFIX", "/lib");
  add_under("CONDA_PREFIX", "/targets/*/lib");
  for (const char* environment : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    add_under(environment, "/lib/python3*/site-packages" + in_wheel);
  }
  add_under("HOME", "/.local/lib/python3*/site-packages" + in_wheel);
  add("/usr/local", "/lib/python3*/*-packages" + in_wheel);
  add("/usr/local", "/cuda*/lib64");
  return folders;
}

}  // namespace devmat::os
