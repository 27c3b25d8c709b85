#include "backend/cuda/kernels/fatbin.hpp"

#include <cstddef>
#include <span>

namespace devmat::embedded {
std::span<const std::byte> cuda_kernels() noexcept;
}

namespace devmat::cuda {

const void* fatbin() { return embedded::cuda_kernels().data(); }

int oldest_architecture() { return DEVMAT_OLDEST_ARCHITECTURE; }

}  // namespace devmat::cuda
