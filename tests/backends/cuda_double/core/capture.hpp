#pragma once

#include "core/stream.hpp"

// Stream capture, and the calls that it forbids. Each check spoils the captures that it offends.
namespace cuda_double {

// A number above 0 that no other thread has had.
uint64_t this_thread();

CUstreamCaptureMode& thread_capture_mode();

void begin_capture(Stream& stream, CUstreamCaptureMode mode);
std::vector<Work> end_capture(Stream& stream);

// Spoils the stream's capture and refuses with the code.
[[noreturn]] void spoil(Stream& stream, CUresult code);

// For a call that allocates, frees, loads or waits.
void check_unsafe_call();

void check_context_wait(const Context& context);
void check_legacy_use(const Context& context);

}  // namespace cuda_double
