#include "text.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>

namespace devmat::cli {
namespace {

constexpr size_t kWidestColumn = 100;  // one long name must not pad every row

template <class... Args>
std::string printed(const char* pattern, Args... args) {
  char text[400];
  std::snprintf(text, sizeof(text), pattern, args...);
  return text;
}

bool continues_character(char c) { return (c & 0xC0) == 0x80; }

// The C0 and C1 controls, the line separators and the marks that change the direction of writing.
bool is_control(uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x61C || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

std::string escape(std::string_view text, bool keep_lines) {
  std::string result;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text[0]);
    const int ones = std::countl_one(first);
    const std::string_view character = text.substr(0, std::max(ones, 1));
    const bool whole = ones == 0 || (ones >= 2 && ones <= 4 && std::ssize(character) == ones &&
                                     std::all_of(character.begin() + 1, character.end(), continues_character));
    uint32_t code = first & (0x7FU >> ones);
    for (const char c : character.substr(1)) code = code << 6 | (c & 0x3FU);
    if (whole && (!is_control(code) || (keep_lines && first == '\n'))) {
      result += character;
    } else {
      result += whole && ones > 0 ? printed("\\u%04x", code) : printed("\\x%02x", first);
    }
    text.remove_prefix(whole ? character.size() : 1);
  }
  return result;
}

size_t width_of(const std::string& text) {
  return text.size() - std::count_if(text.begin(), text.end(), continues_character);
}

}  // namespace

std::string escaped(std::string_view text) { return escape(text, false); }

std::string escaped_lines(std::string_view text) { return escape(text, true); }

std::string fixed(double value, int decimals) { return printed("%.*f", decimals, value); }

std::string bytes_text(int64_t bytes) {
  constexpr const char* kUnits[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
  auto value = static_cast<double>(bytes);
  size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return fixed(value, unit == 0 ? 0 : 1) + kUnits[unit];
}

std::string shape_text(const std::vector<int64_t>& shape) {
  std::string text;
  for (const int64_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

std::string counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string table(std::vector<Row> rows) {
  std::vector<size_t> widths;
  for (Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = escaped(row[i]);
      if (width_of(row[i]) <= kWidestColumn) widths[i] = std::max(widths[i], width_of(row[i]));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      text += row[i];
      if (i + 1 < row.size()) text.append(widths[i] - std::min(widths[i], width_of(row[i])) + 2, ' ');
    }
    text += '\n';
  }
  return text;
}

}  // namespace devmat::cli
