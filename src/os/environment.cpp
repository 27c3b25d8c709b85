#include "os/environment.hpp"

#include <algorithm>

namespace devmat::os {

std::string setting(const char* name) { return std::string(trimmed(variable(name).value_or(""))); }

bool is_off(const std::string& value) noexcept { return equal_ignoring_case(value, "off"); }

bool equal_ignoring_case(std::string_view a, std::string_view b) noexcept {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\n\v\f\r";
  const size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

}  // namespace devmat::os
