#pragma once

namespace devmat::cuda {

// All kernels, as an image for cuModuleLoadData.
const void* fatbin();

// The lowest compute capability that the image runs on, as 10 × major + minor.
int oldest_architecture();

}  // namespace devmat::cuda
