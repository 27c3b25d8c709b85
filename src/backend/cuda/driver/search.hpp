#pragma once

#include <string>
#include <vector>

namespace devmat::cuda {

// The folders that may hold one of NVIDIA's libraries, each ending in a slash, the likeliest first. "" is the loader's
// own path. `wheel_folder` is where its pip wheel puts it under nvidia/, such as "cublas/lib".
std::vector<std::string> library_folders(const std::string& wheel_folder);

}  // namespace devmat::cuda
