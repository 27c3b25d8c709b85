#pragma once

#include <optional>
#include <string>

namespace devmat::os {

// A shared library. It is never unloaded.
class Library {
 public:
  // `name` is a path, or a file name for the loader to search. On failure, `error` is the loader's reason.
  static std::optional<Library> open(const std::string& name, std::string& error);
  // The library, if the process has loaded it already.
  static std::optional<Library> loaded(const std::string& name);

  // Sets `function`, or leaves it null and returns false.
  template <class Function>
  bool find(const char* symbol, Function*& function) const noexcept {
    function = reinterpret_cast<Function*>(address_of(symbol));
    return function != nullptr;
  }
  std::string path() const;

 private:
  explicit Library(void* handle) noexcept : handle_(handle) {}
  void* address_of(const char* symbol) const noexcept;

  void* handle_;
};

// The folder that devmat itself was loaded from.
std::string own_folder();

}  // namespace devmat::os
