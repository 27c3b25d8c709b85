#pragma once

#include "core/backend.hpp"

namespace devmat::cuda {

Platform& platform();

}  // namespace devmat::cuda
