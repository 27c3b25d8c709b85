// Streams and events.
#include <chrono>

#include "core/capture.hpp"
#include "driver/driver.hpp"

using namespace cuda_double;

namespace {

using Clock = std::chrono::steady_clock;

struct Event {
  Context& context;
  bool timed;
  Mark mark{};  // of the last record, if there was one
  std::shared_ptr<Clock::time_point> time{};
  bool captured = false;
  int64_t polls = 0;
};

auto& events() {
  static auto* const handles = new Handles<CUevent, Event, CUDA_ERROR_INVALID_HANDLE>("event");
  return *handles;
}

// For a call that asks how far the work has got.
Mark observe_stream(Stream& stream) {
  if (stream.capture) spoil(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  check_unsafe_call();
  return everything_on(stream);
}

Event& observe_event(CUevent handle) {
  Event& event = *events().at(handle);
  if (event.captured) spoil(*event.mark.stream, CUDA_ERROR_CAPTURED_EVENT);
  check_unsafe_call();
  return event;
}

}  // namespace

void cuda_double::destroy_events(const Context& context) {
  events().remove_if([&](const Event& event) { return &event.context == &context; });
}

CUresult cuStreamCreate(CUstream* handle, unsigned flags) {
  return call(__func__, [&] {
    require_value(flags <= CU_STREAM_NON_BLOCKING, "unknown flags");
    const auto kind = flags == CU_STREAM_NON_BLOCKING ? Stream::Kind::kNonBlocking : Stream::Kind::kBlocking;
    *handle = created_streams().add(std::make_shared<Stream>(healthy_context(), kind));
  });
}

CUresult cuStreamDestroy_v2(CUstream handle) {
  return final_call(__func__, [&] {
    const std::shared_ptr<Stream> stream = created_streams().at(handle);
    require(!stream->capture, CUDA_ERROR_ILLEGAL_STATE, "the stream is still being captured");
    created_streams().remove(handle);
    return stream->context.fault;
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return final_call(__func__, [&] { wait_for(observe_stream(stream_of(handle))); });
}

CUresult cuStreamQuery(CUstream handle) {
  return call(__func__, [&] {
    Stream& stream = stream_of(handle);
    return poll(observe_stream(stream), stream.polls);
  });
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext* context) {
  return call(__func__, [&] { *context = stream_of(handle).context.handle(); });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event_handle, unsigned flags) {
  return call(__func__, [&] {
    Stream& stream = stream_of(handle);
    const Event& event = *events().at(event_handle);
    require_value(flags == 0, "the flags must be 0");
    stream.context.check_health();
    if (event.captured) {
      require(event.mark.stream.get() == &stream && stream.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
              "the double captures one stream at a time");
    } else if (event.mark.stream) {
      if (stream.capture) spoil(stream, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
      static int64_t waits = 0;
      const int64_t one_in = number_setting("DROP_WAITS", 0);
      if (one_in == 0 || ++waits % one_in != 0) enqueue(stream, {Work::Kind::kMarker}, event.mark);
    }
  });
}

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  return call(__func__, [&] {
    require_value(flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING), "unknown flags");
    *handle = events().add(std::make_shared<Event>(Event{healthy_context(), (flags & CU_EVENT_DISABLE_TIMING) == 0}));
  });
}

CUresult cuEventDestroy_v2(CUevent handle) {
  return final_call(__func__, [&] {
    const Context& context = events().at(handle)->context;
    events().remove(handle);
    return context.fault;
  });
}

CUresult cuEventRecord(CUevent handle, CUstream stream_handle) {
  return call(__func__, [&] {
    Event& event = *events().at(handle);
    Stream& stream = stream_of(stream_handle);
    require(&event.context == &stream.context, CUDA_ERROR_INVALID_HANDLE, "the event is of another context");
    stream.context.check_health();
    auto time = std::make_shared<Clock::time_point>();
    enqueue(stream, {Work::Kind::kMarker, [time] { *time = Clock::now(); }});
    event.mark = stream.end();
    event.time = std::move(time);
    event.captured = stream.capture.has_value();
    event.polls = 0;
  });
}

CUresult cuEventQuery(CUevent handle) {
  return call(__func__, [&] {
    Event& event = observe_event(handle);
    return event.mark.stream ? poll(event.mark, event.polls) : event.context.fault;
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return final_call(__func__, [&] {
    const Event& event = observe_event(handle);
    if (event.mark.stream) wait_for(event.mark);
  });
}

// The header renames this to a symbol that drivers before 12.8 lack.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start_handle, CUevent end_handle) {
  return call(__func__, [&] {
    const Event& start = observe_event(start_handle);
    const Event& end = observe_event(end_handle);
    start.context.check_health();
    if (!start.timed || !end.timed || !start.time || !end.time || &start.context != &end.context) {
      return CUDA_ERROR_INVALID_HANDLE;
    }
    if (!start.mark.reached() || !end.mark.reached()) return CUDA_ERROR_NOT_READY;
    *milliseconds = std::chrono::duration<float, std::milli>(*end.time - *start.time).count();
    return CUDA_SUCCESS;
  });
}
