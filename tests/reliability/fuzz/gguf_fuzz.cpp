#include "fuzz.hpp"

void devmat::fuzz::run(std::string_view input) { exercise_file(input, Format::gguf); }
