// The one file that compiles fmt's implementation.
#define FMT_HEADER_ONLY
#include "core/format.hpp"

#include <fmt/format.h>
#include <utf8/checked.h>

namespace devmat {
namespace {

// The length of the printable UTF-8 character that starts `text`, or 0.
size_t printable_length(std::string_view text) {
  const std::string_view head = text.substr(0, 4);
  auto next = head.begin();  // NOLINT(readability-qualified-auto): not a pointer everywhere
  if (utf8::find_invalid(next, head.end()) == next) return 0;
  const uint32_t code = utf8::next(next, head.end());
  const bool controls = code < 0x20 || (code >= 0x7F && code < 0xA0);
  // Line separators, and the controls that reorder the text around them.
  const bool steers = code == 0x61C || code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
                      (code >= 0x2066 && code <= 0x2069);
  return controls || steers ? 0 : next - head.begin();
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
