// The one file that compiles fmt's implementation.
#define FMT_HEADER_ONLY
#include "core/format.hpp"

#include <fmt/format.h>

namespace devmat {
namespace {

// The length of the printable UTF-8 character that starts `text`, or 0.
size_t printable_length(std::string_view text) {
  const auto byte = [&](size_t i) { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x80) return byte(0) >= 0x20 && byte(0) != 0x7F ? 1 : 0;
  const size_t length = byte(0) >= 0xF0 ? 4 : byte(0) >= 0xE0 ? 3 : 2;
  if (byte(0) < 0xC2 || byte(0) > 0xF4 || length > text.size()) return 0;
  uint32_t code = byte(0) & (0x7FU >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte(i) & 0x3FU);
  }
  constexpr uint32_t kLeast[] = {0, 0, 0xA0, 0x800, 0x10000};  // below 0xA0 are the C1 controls
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  // Line separators, and the controls that reorder the text around them.
  const bool steers = code == 0x61C || code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
                      (code >= 0x2066 && code <= 0x2069);
  return code >= kLeast[length] && code <= 0x10FFFF && !surrogate && !steers ? length : 0;
}

}  // namespace

std::string detail::vformat(fmt::string_view text, fmt::format_args args) { return fmt::vformat(text, args); }

std::string format_bytes(uint64_t bytes) {
  if (bytes < 1024) return format("{} bytes", bytes);
  constexpr const char* kUnits[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return format("{:.1f} {}", value, kUnits[unit]);
}

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 400;
  std::string result = "\"";
  while (!text.empty() && result.size() < kLongest) {
    const size_t length = printable_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else {
      result += format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(length > 0 ? length : 1);
  }
  return result + (text.empty() ? "\"" : "...\"");
}

}  // namespace devmat
