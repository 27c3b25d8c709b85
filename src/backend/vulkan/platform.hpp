#pragma once

#include "core/backend.hpp"

namespace devmat::vulkan {

// Asking for it loads nothing; asking it about devices loads Vulkan.
Platform& platform();

}  // namespace devmat::vulkan
