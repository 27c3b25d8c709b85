#include "io/names.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace devmat::io {
namespace {

void require_distinct_text(std::vector<std::string_view> texts, const char* what, Status status) {
  for (const std::string_view text : texts) require_text(text, what, status);
  std::sort(texts.begin(), texts.end());
  const auto repeat = std::adjacent_find(texts.begin(), texts.end());
  if (repeat != texts.end()) fail(status, "the {} {} comes twice; save each under its own", what, quote(*repeat));
}

}  // namespace

void check_names(std::vector<std::string_view> names, const Metadata& metadata, Status status) {
  require_distinct_text(std::move(names), "name", status);
  std::vector<std::string_view> keys;
  for (const auto& [key, value] : metadata) {
    keys.push_back(key);
    require_text(value, "metadata value", status);
  }
  require_distinct_text(std::move(keys), "metadata key", status);
}

}  // namespace devmat::io
