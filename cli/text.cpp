#include "text.hpp"

#include <utf8/checked.h>

#include <algorithm>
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

// The C0 and C1 controls, the line separators and the marks that change the direction of writing.
bool is_control(uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x61C || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

std::string escape(std::string_view text, bool keep_lines) {
  std::string result;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    const char* const valid_end = utf8::find_invalid(next, end);
    while (next != valid_end) {
      const uint32_t code = utf8::next(next, valid_end);
      if (!is_control(code) || (keep_lines && code == '\n')) {
        utf8::append(code, std::back_inserter(result));
      } else {
        result += printed(code < 0x80 ? "\\x%02x" : "\\u%04x", code);
      }
    }
    if (next != end) result += printed("\\x%02x", static_cast<unsigned char>(*next++));
  }
  return result;
}

size_t width_of(const std::string& escaped_text) { return utf8::distance(escaped_text.begin(), escaped_text.end()); }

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
