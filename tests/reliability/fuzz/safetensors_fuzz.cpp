#include "fuzz.hpp"

void devmat::fuzz::run(std::string_view input) {
  exercise_file(input, Format::safetensors);
  if (const std::string mended = with_header_length(input); mended != input) exercise_file(mended, Format::safetensors);
}
