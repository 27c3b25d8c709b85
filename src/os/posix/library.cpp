#include "os/library.hpp"

#include <dlfcn.h>
#include <glob.h>

#include <filesystem>
#include <memory>

#ifdef __linux__
#include <link.h>
#include <sys/auxv.h>
#endif

namespace devmat::os {

std::optional<Library> Library::open(const std::string& name, std::string& error) {
  if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) return Library(handle);
  const char* reason = dlerror();
  error = reason != nullptr ? reason : name + ": unknown error";
  return std::nullopt;
}

std::optional<Library> Library::loaded(const std::string& name) {
  if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE)) return Library(handle);
  return std::nullopt;
}

void* Library::address_of(const char* symbol) const noexcept { return dlsym(handle_, symbol); }

std::string Library::path() const {
#ifdef __linux__
  link_map* map = nullptr;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0) return map->l_name;
#endif
  return "an unknown path";
}

std::string own_folder() {
  Dl_info info{};
  if (dladdr(reinterpret_cast<void*>(&own_folder), &info) == 0 || info.dli_fname == nullptr) return ".";
  const std::string path = info.dli_fname;
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash);
}

std::vector<std::string> program_folders() {
  std::vector<std::string> folders;
#ifdef __linux__
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  const auto* started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  for (const char* name : {started_as, static_cast<const char*>(program_invocation_name), program.c_str()}) {
    // A relative name may have come to mean another file.
    if (name != nullptr && fs::equivalent(name, program, error)) {
      folders.push_back(fs::absolute(name, error).parent_path());
    }
  }
#endif
  return folders;
}

std::vector<std::string> glob(const std::string& root, const std::string& pattern) {
  std::string escaped;
  for (const char c : root) escaped += c == '/' ? std::string{c} : std::string{'\\', c};
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  if (::glob((escaped + pattern).c_str(), 0, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

}  // namespace devmat::os
