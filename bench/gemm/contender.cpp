#include "contender.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>

namespace bench {

Contender make_contender(const std::string& name, int32_t threads) {
  for (const auto make : {make_devmat, make_cblas, make_onednn, make_libxsmm}) {
    Contender contender = make(name, threads);
    if (contender.prepare) return contender;
  }
  throw std::invalid_argument("no such library: " + name);
}

Library::Library(std::initializer_list<const char*> files) {
  const char* const prefix = std::getenv("DEVMAT_BENCH_PEERS");
  const std::string folder = prefix != nullptr && *prefix != '\0' ? std::string(prefix) + "/lib/" : "";
  std::string errors;
  for (const char* file : files) {
    handle_ = dlopen((*file == '/' ? file : folder + file).c_str(), RTLD_NOW);
    if (handle_ != nullptr) return;
    errors.append(dlerror()).append("; ");
  }
  throw std::runtime_error(errors + "scripts/bench.sh installs the other libraries");
}

void* Library::symbol(const char* name) const {
  void* const address = dlsym(handle_, name);
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

}  // namespace bench
