#include "core/device.hpp"

#include <charconv>
#include <optional>

#include "core/error.hpp"

namespace devmat {
namespace {

// Removes a lower-case prefix, in any letter case.
bool take(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size()) return false;
  for (size_t i = 0; i < prefix.size(); ++i) {
    const char c = text[i];
    if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != prefix[i]) return false;
  }
  text.remove_prefix(prefix.size());
  return true;
}

// Reads "", ":N" or "(N)".
std::optional<int32_t> parse_index(std::string_view text) {
  if (text.empty()) return 0;
  if (text.back() == ')' && take(text, "(")) {
    text.remove_suffix(1);
  } else if (!take(text, ":")) {
    return std::nullopt;
  }
  int32_t index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (error != std::errc() || end != text.data() + text.size() || text.front() == '-') return std::nullopt;
  return index;
}

}  // namespace

Device Device::parse(std::string_view text) {
  std::string_view rest = text;
  take(rest, "/job:localhost/replica:0/task:0");
  take(rest, "/");
  take(rest, "device:");
  const bool is_cpu = take(rest, "cpu");
  if (is_cpu || take(rest, "gpu") || take(rest, "cuda")) {
    if (const auto index = parse_index(rest)) return is_cpu ? cpu() : gpu(*index);
  }
  fail(Status::kInvalidArgument, "{} is not a device; write cpu, or gpu:N with N from 0 to {}", quote(text), INT32_MAX);
}

void Device::refuse(uint32_t value) {
  fail(Status::kInvalidArgument,
       "{} is not a device; get one from devmat_cpu(), devmat_try_gpu() or devmat_gpu() with an index of 0 or more",
       value);
}

std::string to_string(Device device) { return device.is_cpu() ? "cpu" : format("gpu:{}", device.index()); }

}  // namespace devmat
