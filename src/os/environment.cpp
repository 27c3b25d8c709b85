#include "os/environment.hpp"

#include <strings.h>

#include <cstdlib>

namespace devmat::os {

std::string setting(const char* name) {
  const char* text = std::getenv(name);
  return std::string(trimmed(text != nullptr ? text : ""));
}

bool is_off(const std::string& value) noexcept { return strcasecmp(value.c_str(), "off") == 0; }

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\n\v\f\r";
  const size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

}  // namespace devmat::os
