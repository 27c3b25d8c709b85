#include "os/environment.hpp"

#include <cstdlib>

namespace devmat::os {

std::optional<std::string> variable(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr) return std::nullopt;
  return text;
}

}  // namespace devmat::os
