#pragma once

#include <functional>
#include <memory>
#include <string>

#include "problem.hpp"

namespace bench {

// One way to call one library.
struct Contender {
  std::string version;
  // Does whatever a user would do once for a shape, and returns the call to time; nothing if the library lacks it.
  std::function<std::function<void()>(const Problem&)> prepare;
  bool applies_gelu = false;
};

// Throws if the name is unknown or the library cannot be loaded.
Contender make_contender(const std::string& name, int32_t threads);

// Each of these returns a contender without `prepare` for a name that is not its own.
Contender make_devmat(const std::string& name, int32_t threads);
Contender make_cblas(const std::string& name, int32_t threads);
Contender make_onednn(const std::string& name, int32_t threads);
Contender make_libxsmm(const std::string& name, int32_t threads);

// A shared library from the prefix in DEVMAT_BENCH_PEERS, or else from the loader's path. It stays loaded.
class Library {
 public:
  // Tries each name, or absolute path.
  explicit Library(std::initializer_list<const char*> files);

  template <class Signature>
  Signature* get(const char* name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  void* handle_ = nullptr;
};

}  // namespace bench
