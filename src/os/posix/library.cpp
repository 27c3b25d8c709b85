#include "os/library.hpp"

#include <dlfcn.h>

#ifdef __linux__
#include <link.h>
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

}  // namespace devmat::os
