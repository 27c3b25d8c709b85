#pragma once

#include <string>
#include <string_view>

#include "core/error.hpp"

namespace devmat::io {

// Refuses a name or a metadata item that a C string in UTF-8 cannot carry.
void require_text(std::string_view text, const char* what, Status status);

// The encoding of a zip's names, unless it says that they are UTF-8.
std::string from_code_page_437(std::string_view text);

// Valid UTF-8 as a JSON string.
std::string json_string(std::string_view text);

// `text` with ASCII letters in lower case.
std::string lower_case(std::string_view text);

}  // namespace devmat::io
