#pragma once

#include "core/collective.hpp"

namespace devmat::cuda::nccl {

// Null if NCCL is not found. DEVMAT_NCCL names the only folder to look in, or is "off".
CollectiveLibrary* library();

// A sentence on the NCCL that was found, or on where we looked and how to install it.
const std::string& diagnosis();

}  // namespace devmat::cuda::nccl
