#pragma once

#include <string>

namespace devmat::os {

// The text of a file under /proc or /sys, which have no size to ask for; empty if it cannot be read.
std::string read_system_file(const std::string& path);

}  // namespace devmat::os
