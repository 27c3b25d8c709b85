#pragma once

#include <initializer_list>
#include <string_view>

#include "devmat/devmat.hpp"

namespace devmat::fuzz {

// Each target defines this.
void run(std::string_view input);

// Ends the process with a finding.
void require(bool condition, const char* what);

// An error must have one of these statuses, and a message that is safe to print.
void require_refusal(const Error& error, std::initializer_list<devmat_status> allowed);

std::string elements_of(const Tensor& tensor);

// With the header's length put right, or nearly every insertion into its JSON would end at the same refusal.
std::string with_header_length(std::string_view safetensors);

// Opens the bytes and, if they have this format, loads all that they list.
void exercise_file(std::string_view bytes, Format format);

}  // namespace devmat::fuzz
