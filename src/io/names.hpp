#pragma once

#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "io/contents.hpp"

namespace devmat::io {

// Refuses, with `status`, names and metadata that are not text or that repeat. Loading and saving share these rules.
void check_names(std::vector<std::string_view> names, const Metadata& metadata, Status status);

}  // namespace devmat::io
