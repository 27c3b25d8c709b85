#include "io/text.hpp"

#include <bit>

namespace devmat::io {
namespace {

bool is_utf8_without_nul(std::string_view text) {
  constexpr uint32_t kLeast[] = {1, UINT32_MAX, 0x80, 0x800, 0x10000};  // by the first byte's leading ones
  for (size_t i = 0; i < text.size();) {
    const auto first = static_cast<unsigned char>(text[i++]);
    const int ones = std::countl_one(first);
    if (ones > 4) return false;
    uint32_t code = first & (0x7FU >> ones);
    for (int more = ones - 1; more > 0; --more) {
      if (i == text.size() || (text[i] & 0xC0) != 0x80) return false;
      code = code << 6 | (text[i++] & 0x3FU);
    }
    if (code < kLeast[ones] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return false;
  }
  return true;
}

}  // namespace

void require_text(std::string_view text, const char* what, Status status) {
  if (!is_utf8_without_nul(text)) {
    fail(status, "the {} {} is not UTF-8 text, or has a NUL in it; save it with another", what, quote(text));
  }
}

std::string from_code_page_437(std::string_view text) {
  constexpr std::u16string_view kUpperHalf =
      u"ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"
      u"└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";
  static_assert(kUpperHalf.size() == 128);
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x80) {
      result += c;
      continue;
    }
    const uint32_t code = kUpperHalf[byte - 0x80];
    if (code >= 0x800) result += static_cast<char>(0xE0 | code >> 12);
    result += static_cast<char>((code >= 0x800 ? 0x80 : 0xC0) | (code >> 6 & 0x3F));
    result += static_cast<char>(0x80 | (code & 0x3F));
  }
  return result;
}

std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    if (static_cast<unsigned char>(c) < 0x20) {
      result += format("\\u{:04x}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result + '"';
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

}  // namespace devmat::io
