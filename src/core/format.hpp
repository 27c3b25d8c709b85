#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace devmat {
namespace detail {

// Our own types print through their to_string(), which spares every file fmt's large header.
template <class T>
decltype(auto) printable(const T& value) {
  if constexpr (requires { to_string(value); }) {
    return to_string(value);
  } else {
    return (value);
  }
}

std::string vformat(fmt::string_view text, fmt::format_args args);

}  // namespace detail

template <class... Args>
using FormatString = fmt::format_string<decltype(detail::printable(std::declval<const Args&>()))...>;

// An object, so that an argument from std cannot bring std::format into the lookup. In a namespace of its own, GCC lets
// a local have its name.
namespace formatting {
inline constexpr struct Formatter {
  template <class... Args>
  std::string operator()(FormatString<Args...> text, const Args&... args) const {
    return [&](const auto&... values) {
      return detail::vformat(text, fmt::make_format_args(values...));
    }(detail::printable(args)...);
  }
} format;  // NOLINT(readability-identifier-naming): it is used as a function
}  // namespace formatting
using namespace formatting;  // NOLINT(google-build-using-namespace)

// "512 bytes", "4.0 GiB".
std::string format_bytes(uint64_t bytes);

// Someone else's text, fit for a message: in quotes, cut to a readable length, and with control characters and
// invalid UTF-8 escaped.
std::string quote(std::string_view text);

}  // namespace devmat
