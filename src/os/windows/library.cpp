#include "os/library.hpp"

#include "os/windows/api.hpp"

namespace devmat::os {
namespace {

// Our threads and our thread slots' destructors must outlive a FreeLibrary().
HMODULE own_module() noexcept {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const wchar_t*>(&own_module), &module);
  return module;
}

[[gnu::constructor]] void stay_loaded() noexcept { own_module(); }

}  // namespace

// A bare name is sought in the program's folder, in those given to AddDllDirectory() and in System32. Windows' default
// would go on to the current folder, where anyone may have left a DLL.
std::optional<Library> Library::open(const std::string& name, std::string& error) {
  std::wstring path = to_utf16(name).value_or(L"");
  DWORD search = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
  if (path.find_first_of(L"/\\") != std::wstring::npos) {
    path = full_path(path);
    search |= LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR;
  }
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);  // no dialog for a damaged file
  const HMODULE module = LoadLibraryExW(path.c_str(), nullptr, search);
  const DWORD code = GetLastError();
  SetThreadErrorMode(mode, nullptr);
  if (module != nullptr) return Library(module);
  error = name + ": " + error_text(code);
  return std::nullopt;
}

std::optional<Library> Library::loaded(const std::string& name) {
  HMODULE module = nullptr;
  const std::optional<std::wstring> wide = to_utf16(name);
  if (!wide || GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, wide->c_str(), &module) == 0) return std::nullopt;
  return Library(module);
}

void* Library::address_of(const char* symbol) const noexcept {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

std::string Library::path() const { return path_of(static_cast<HMODULE>(handle_)); }

std::string own_folder() { return parent_of(path_of(own_module())); }

}  // namespace devmat::os
