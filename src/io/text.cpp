#include "io/text.hpp"

#include <utf8/checked.h>

namespace devmat::io {

void require_text(std::string_view text, const char* what, Status status) {
  if (!utf8::is_valid(text.begin(), text.end()) || text.find('\0') != std::string_view::npos) {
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
    utf8::append(byte < 0x80 ? uint32_t{byte} : uint32_t{kUpperHalf[byte - 0x80]}, std::back_inserter(result));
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
