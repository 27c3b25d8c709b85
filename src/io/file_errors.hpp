#pragma once

#include <string>

namespace devmat::io {

// Throws the exception in flight again: one that is about the file as an Error that starts with `label`.
[[noreturn]] void rethrow_about(const std::string& label);

template <class Body>
decltype(auto) about_file(const std::string& label, Body&& body) {
  try {
    return body();
  } catch (...) {
    rethrow_about(label);
  }
}

}  // namespace devmat::io
