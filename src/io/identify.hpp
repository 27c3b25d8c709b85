#pragma once

#include "io/contents.hpp"
#include "io/source.hpp"

namespace devmat::io {

// The format that a file's first bytes show. Anything else is refused, saying what it is and what to do.
Format identify(const Source& source);

[[noreturn]] void refuse_pickle();

}  // namespace devmat::io
