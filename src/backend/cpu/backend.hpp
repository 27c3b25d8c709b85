#pragma once

#include "core/backend.hpp"

namespace devmat::cpu {

Backend& backend();

}  // namespace devmat::cpu
