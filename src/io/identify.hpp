#pragma once

#include "io/contents.hpp"
#include "io/source.hpp"

namespace devmat::io {

// The format that a file's first bytes show. Anything else is refused, saying what it is and what to do.
// Nothing for JSON, which may be a sharded model's index.
std::optional<Format> identify(const Source& source);

[[noreturn]] void refuse_pickle();

}  // namespace devmat::io
