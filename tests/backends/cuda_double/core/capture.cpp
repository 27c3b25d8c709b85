#include "core/capture.hpp"

namespace cuda_double {
namespace {

std::vector<std::shared_ptr<Stream>>& capturing() {
  static auto* const streams = new std::vector<std::shared_ptr<Stream>>();
  return *streams;
}

template <class Predicate>
void spoil_if(CUresult code, Predicate offended) {
  bool any = false;
  for (const auto& stream : capturing()) {
    if (offended(*stream)) any = stream->capture->spoiled = true;
  }
  if (any) refuse(code);
}

}  // namespace

uint64_t this_thread() {
  static uint64_t threads = 0;
  thread_local const uint64_t number = ++threads;
  return number;
}

CUstreamCaptureMode& thread_capture_mode() {
  thread_local CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  return mode;
}

void begin_capture(Stream& stream, CUstreamCaptureMode mode) {
  if (stream.kind == Stream::Kind::kLegacy) refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  require(!stream.capture, CUDA_ERROR_ILLEGAL_STATE, "the stream is being captured already");
  capturing().push_back(stream.shared_from_this());
  stream.capture = Capture{mode, this_thread()};
}

std::vector<Work> end_capture(Stream& stream) {
  require(stream.capture.has_value(), CUDA_ERROR_ILLEGAL_STATE, "the stream is not being captured");
  require(stream.capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || stream.capture->thread == this_thread(),
          CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture");
  Capture capture = std::move(*stream.capture);
  stream.capture.reset();
  std::erase(capturing(), stream.shared_from_this());
  if (capture.spoiled) refuse(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  return std::move(capture.work);
}

void spoil(Stream& stream, CUresult code) {
  if (stream.capture) stream.capture->spoiled = true;
  refuse(code);
}

void check_unsafe_call() {
  const CUstreamCaptureMode own = thread_capture_mode();
  if (own == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  spoil_if(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, [&](const Stream& stream) {
    if (stream.capture->thread == this_thread()) return stream.capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return own == CU_STREAM_CAPTURE_MODE_GLOBAL && stream.capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  });
}

void check_context_wait(const Context& context) {
  spoil_if(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, [&](const Stream& stream) { return &stream.context == &context; });
}

void check_legacy_use(const Context& context) {
  spoil_if(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
           [&](const Stream& stream) { return &stream.context == &context && stream.kind == Stream::Kind::kBlocking; });
}

}  // namespace cuda_double
