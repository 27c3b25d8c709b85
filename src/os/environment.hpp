#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace devmat::os {

// An environment variable exactly as it is, for one that another program defines.
std::optional<std::string> variable(const char* name);

// An environment variable, without the white space around it that scripts and .env files leave. Empty if it is unset.
std::string setting(const char* name);

// Whether a setting is "off", in any letter case.
bool is_off(const std::string& value) noexcept;

// For ASCII, whatever the locale.
bool equal_ignoring_case(std::string_view a, std::string_view b) noexcept;

std::string_view trimmed(std::string_view text);

}  // namespace devmat::os
