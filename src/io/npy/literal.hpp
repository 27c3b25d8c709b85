#pragma once

#include <cstdint>
#include <string_view>

namespace devmat::io {

// Reads the part of Python's literal syntax that .npy headers use. Every call skips blanks first.
class Literal {
 public:
  explicit Literal(std::string_view text) noexcept : rest_(text) {}

  // Takes `token` if it comes next.
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void expect_end();
  // After an item of a list, tuple or dictionary: takes the comma, or checks that `close` comes next.
  void end_item(std::string_view close);

  bool at_string();
  // Without its quotes; escapes are left as they are.
  std::string_view string();
  int64_t size();
  bool boolean();
  // Passes over a list or a tuple, whatever is in it.
  void skip_brackets();

  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  void skip_blanks();

  std::string_view rest_;
};

}  // namespace devmat::io
