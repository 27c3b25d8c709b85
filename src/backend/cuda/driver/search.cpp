#include "backend/cuda/driver/search.hpp"

#include <algorithm>

#include "os/environment.hpp"
#include "os/library.hpp"

namespace devmat::cuda {

std::vector<std::string> library_folders(const std::string& wheel_folder) {
  std::vector<std::string> folders = {""};
  const auto add = [&](const std::string& root, const std::string& pattern) {
    for (const std::string& folder : os::glob(root, pattern + "/")) {
      if (std::find(folders.begin(), folders.end(), folder) == folders.end()) folders.push_back(folder);
    }
  };
  const auto add_under = [&](const char* variable, const std::string& pattern) {
    if (const std::string root = os::setting(variable); root.starts_with('/')) add(root, pattern);
  };
  const std::string wheel = "/nvidia/" + wheel_folder;
  // Inside our own wheel, NVIDIA's are next door.
  add(os::own_folder(), "/.." + wheel);
  add(os::own_folder(), "/../.." + wheel);
  // A Python that runs us, from an environment that was never activated. Its own path may be a link out of it.
  for (const std::string& folder : os::program_folders()) add(folder, "/../lib*/python3*/*-packages" + wheel);
  for (const char* toolkit : {"CUDA_HOME", "CUDA_PATH"}) {
    add_under(toolkit, "/lib64");
    add_under(toolkit, "/lib");
  }
  add_under("CONDA_PREFIX", "/lib");
  add_under("CONDA_PREFIX", "/targets/*/lib");
  for (const char* environment : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    add_under(environment, "/lib/python3*/site-packages" + wheel);
  }
  add_under("HOME", "/.local/lib/python3*/site-packages" + wheel);
  add("/usr/local", "/lib/python3*/*-packages" + wheel);
  add("/usr/local", "/cuda*/lib64");
  return folders;
}

}  // namespace devmat::cuda
