#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <optional>
#include <string>
#include <string_view>

// Windows' own text is UTF-16, and its narrow calls use the user's code page, so only the wide calls are used.
namespace devmat::os {

std::string to_utf8(std::wstring_view text);
// Nothing if it is not UTF-8.
std::optional<std::wstring> to_utf16(std::string_view text);

// For the calls that fill a buffer and return the length, or return at least the buffer's size if it is too small.
// Empty on failure.
template <class Call>
std::wstring text_from(const Call& call) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(2 * text.size())) {
    if (const DWORD length = call(text.data(), static_cast<DWORD>(text.size())); length < text.size()) {
      return text.substr(0, length);
    }
  }
}

// Absolute, with backslashes; empty if it is no path.
std::wstring full_path(const std::wstring& path);

// The file of a loaded module; null is the program.
std::string path_of(HMODULE module);

// Without the last separator.
inline std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('\\')); }

// The system's words for a code of GetLastError().
std::string error_text(DWORD code);

}  // namespace devmat::os
