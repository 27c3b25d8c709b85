#include "os/windows/api.hpp"

#include "os/environment.hpp"

namespace devmat::os {

std::string to_utf8(std::wstring_view text) {
  std::string result(3 * text.size(), '\0');
  result.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), result.data(),
                                    static_cast<int>(result.size()), nullptr, nullptr));
  return result;
}

std::optional<std::wstring> to_utf16(std::string_view text) {
  std::wstring result(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  result.resize(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), size, result.data(), size));
  if (result.empty() && !text.empty()) return std::nullopt;
  return result;
}

std::wstring full_path(const std::wstring& path) {
  return text_from([&](wchar_t* text, DWORD size) { return GetFullPathNameW(path.c_str(), size, text, nullptr); });
}

std::string path_of(HMODULE module) {
  return to_utf8(text_from([&](wchar_t* text, DWORD size) { return GetModuleFileNameW(module, text, size); }));
}

std::string error_text(DWORD code) {
  wchar_t text[512];
  const DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0,
                                      text, std::size(text), nullptr);
  return std::string(trimmed(to_utf8({text, length}))) + " (Windows error " + std::to_string(code) + ")";
}

}  // namespace devmat::os
