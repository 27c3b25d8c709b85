#include "io/npy/literal.hpp"

#include <algorithm>
#include <charconv>

#include "core/error.hpp"
#include "io/contents.hpp"

namespace devmat::io {

void Literal::skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

void Literal::refuse(std::string_view expected) const {
  fail(Status::kFormat, "the .npy header is damaged: expected {} at {}; download or save the file again", expected,
       rest_.empty() ? "its end" : quote(rest_.substr(0, 24)));
}

bool Literal::accept(std::string_view token) {
  skip_blanks();
  if (!rest_.starts_with(token)) return false;
  rest_.remove_prefix(token.size());
  return true;
}

void Literal::expect(std::string_view token) {
  if (!accept(token)) refuse(quote(token));
}

void Literal::expect_end() {
  skip_blanks();
  if (!rest_.empty()) refuse("nothing more");
}

void Literal::end_item(std::string_view close) {
  if (!accept(",") && !rest_.starts_with(close)) refuse("a comma");
}

bool Literal::at_string() {
  skip_blanks();
  const std::string_view text = rest_.substr(rest_.starts_with('u') ? 1 : 0);  // Python 2's prefix
  return text.starts_with('\'') || text.starts_with('"');
}

std::string_view Literal::string() {
  if (!at_string()) refuse("a string");
  accept("u");
  size_t end = 1;
  while (end < rest_.size() && rest_[end] != rest_[0]) end += rest_[end] == '\\' ? 2 : 1;
  if (end >= rest_.size()) refuse("a string that ends");
  const std::string_view text = rest_.substr(1, end - 1);
  rest_.remove_prefix(end + 1);
  return text;
}

int64_t Literal::size() {
  skip_blanks();
  int64_t value = 0;
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
  if (error != std::errc() || value < 0) refuse("a size from 0 to 2^63 - 1");
  rest_.remove_prefix(end - rest_.data());
  accept("L");  // Python 2's suffix
  return value;
}

bool Literal::boolean() {
  if (accept("True")) return true;
  if (!accept("False")) refuse("True or False");
  return false;
}

void Literal::skip_brackets() {
  int32_t depth = 0;
  do {
    if (accept("[") || accept("(")) {
      require_within(++depth, kMostNesting, "levels of nesting");
    } else if (depth == 0 || rest_.empty()) {
      refuse(depth == 0 ? "a string or a list" : "a closing bracket");
    } else if (accept("]") || accept(")")) {
      --depth;
    } else if (at_string()) {
      string();
    } else {
      rest_.remove_prefix(1);
    }
  } while (depth > 0);
}

}  // namespace devmat::io
