#pragma once

#include <string>
#include <vector>

// What the GPU vendors' libraries are called on this system, and where they are installed.
namespace devmat::os {

std::string cuda_driver_file();
std::string cublas_file(int major);
std::string cublas_lt_file(int major);
std::string nccl_file();
std::string vulkan_loader_file();
// Names or paths to try, in order.
std::vector<std::string> nvml_files();

// The folders that may hold a library of the CUDA toolkit, each ending in a separator, the likeliest first. "" is the
// loader's own path. `wheel` is the folder under nvidia/ that its pip wheel fills, such as "cublas".
std::vector<std::string> cuda_library_folders(const std::string& wheel);

}  // namespace devmat::os
