#include "os/environment.hpp"

#include "os/windows/api.hpp"

namespace devmat::os {

// The process's own block, since each C runtime's getenv() has a copy that misses the others' changes.
std::optional<std::string> variable(const char* name) {
  const std::wstring wide = to_utf16(name).value();
  const auto read = [&](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(wide.c_str(), text, size); };
  if (read(nullptr, 0) == 0) return std::nullopt;
  return to_utf8(text_from(read));
}

}  // namespace devmat::os
