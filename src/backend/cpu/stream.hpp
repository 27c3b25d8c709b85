#pragma once

#include "core/streams/stream.hpp"

namespace devmat::cpu {

// A stream that does its work in the calling thread, before the call returns.
Ref<Stream> make_stream(Backend& backend);

}  // namespace devmat::cpu
