#include "fuzz.hpp"

void devmat::fuzz::run(std::string_view input) {
  exercise_file(input, Format::safetensors);
  // Again with the length put right, or nearly every insertion into the JSON would end at the same refusal.
  const size_t end = input.rfind('}');
  if (end == std::string_view::npos || end < 8) return;
  const uint64_t length = end + 1 - 8;
  exercise_file(std::string(input).replace(0, 8, reinterpret_cast<const char*>(&length), 8), Format::safetensors);
}
