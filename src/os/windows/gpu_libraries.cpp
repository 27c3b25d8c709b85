#include "os/gpu_libraries.hpp"

#include <algorithm>
#include <memory>

#include "os/environment.hpp"
#include "os/library.hpp"
#include "os/windows/api.hpp"

namespace devmat::os {
namespace {

// Any other path depends on the current folder or drive.
bool is_absolute(std::string_view path) {
  return path.starts_with("\\\\") || (path.size() > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/'));
}

// The entries of `folder` whose names match a pattern; sorted.
std::vector<std::string> matches(const std::string& folder, const std::string& pattern) {
  if (!is_absolute(folder)) return {};
  WIN32_FIND_DATAW entry;
  const HANDLE search = FindFirstFileW(to_utf16(folder + "\\" + pattern).value().c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return {};
  const std::unique_ptr<void, decltype(&FindClose)> owner(search, FindClose);
  std::vector<std::string> paths;
  do {
    paths.push_back(folder + "\\" + to_utf8(entry.cFileName));
  } while (FindNextFileW(search, &entry) != 0);
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> folders_on_the_path() {
  std::string list = setting("PATH");
  std::erase(list, '"');
  std::vector<std::string> folders;
  for (size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find(';', start), list.size());
    folders.push_back(list.substr(start, end - start));
  }
  return folders;
}

}  // namespace

std::string cuda_driver_file() { return "nvcuda.dll"; }

std::string cublas_file(int major) { return "cublas64_" + std::to_string(major) + ".dll"; }

std::string cublas_lt_file(int major) { return "cublasLt64_" + std::to_string(major) + ".dll"; }

std::string nccl_file() { return "nccl.dll"; }

std::string vulkan_loader_file() { return "vulkan-1.dll"; }

// Drivers that are not of the DCH kind keep it beside nvidia-smi.
std::vector<std::string> nvml_files() {
  std::vector<std::string> files = matches(setting("ProgramFiles") + "\\NVIDIA Corporation\\NVSMI", "nvml.dll");
  files.insert(files.begin(), "nvml.dll");
  return files;
}

std::vector<std::string> cuda_library_folders(const std::string& wheel) {
  std::vector<std::string> folders = {""};
  const std::string library = wheel == "nccl" ? nccl_file() : "cublas64_*.dll";
  const auto add = [&](const std::string& folder) {
    if (matches(folder, library).empty()) return;
    const std::string full = to_utf8(full_path(to_utf16(folder + "\\").value()));
    if (std::ranges::find(folders, full) == folders.end()) folders.push_back(full);
  };
  // CUDA 13 has moved its DLLs one folder down.
  const auto add_toolkit = [&](const std::string& root) {
    for (const char* below : {"\\bin", "\\bin\\x64", "\\bin\\x86_64"}) add(root + below);
  };
  const auto add_packages = [&](const std::string& packages) { add_toolkit(packages + "\\nvidia\\" + wheel); };
  add(own_folder());
  add_packages(own_folder() + "\\..\\..");
  // A Python that runs us.
  for (const char* up : {"", "\\.."}) add_packages(parent_of(path_of(nullptr)) + up + "\\Lib\\site-packages");
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::string root = setting(name);
    if (!is_absolute(root)) continue;
    add_toolkit(root);
    add_toolkit(root + "\\Library");
    add_packages(root + "\\Lib\\site-packages");
  }
  for (const std::string& folder : folders_on_the_path()) add(folder);
  for (const auto& python : matches(setting("APPDATA") + "\\Python", "Python3*")) {
    add_packages(python + "\\site-packages");
  }
  for (const auto& toolkit : matches(setting("ProgramFiles") + "\\NVIDIA GPU Computing Toolkit\\CUDA", "v*")) {
    add_toolkit(toolkit);
  }
  return folders;
}

}  // namespace devmat::os
