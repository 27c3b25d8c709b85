#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "devmat/devmat.h"

// The inline namespace keeps these types apart from the library's own.
namespace devmat {
inline namespace v1 {

// What every failed call throws.
class Error : public std::runtime_error {
 public:
  Error(devmat_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  devmat_status status() const noexcept { return status_; }

 private:
  devmat_status status_;
};

// Throws if a C call failed.
inline void check(devmat_status status) {
  if (status != DEVMAT_OK) throw Error(status, devmat_last_error());
}

namespace detail {

// One of the C interface's structs, with 0 in every field but its size.
template <class Struct>
Struct blank() noexcept {
  Struct made{};
  made.struct_size = sizeof(made);
  return made;
}

// Calls a C function whose last argument is its result.
template <class Result, class Function, class... Args>
Result call(Function function, Args... args) {
  Result result{};
  check(function(args..., &result));
  return result;
}

template <class Function, class... Args>
std::string call_for_text(Function function, Args... args) {
  const std::unique_ptr<char, void (*)(char*)> text(call<char*>(function, args...), devmat_string_release);
  return text.get();
}

// The same for a handle, which its copies then share.
template <class Handle, class Function, class... Args>
std::shared_ptr<Handle> call_for_handle(void (*release)(Handle*), Function function, Args... args) {
  return {call<Handle*>(function, args...), release};
}

}  // namespace detail
}  // namespace v1
}  // namespace devmat
