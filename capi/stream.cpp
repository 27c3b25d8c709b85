#include "core/streams/graph.hpp"
#include "handles.hpp"
#include "runtime/registry.hpp"
#include "runtime/streams.hpp"

using namespace devmat;
using namespace devmat::capi;

struct devmat_event final {
  explicit devmat_event(const Ref<Stream>& on) : value(on->record_timed_event()), stream(on) {}
  const Ref<Event> value;
  const Ref<Stream> stream;  // whose faults a wait for the event reports
};

struct devmat_graph final {
  explicit devmat_graph(Ref<Graph> graph) noexcept : value(std::move(graph)) {}
  const Ref<Graph> value;
};

devmat_status devmat_stream_create(devmat_device device, uint32_t flags, devmat_stream** out) {
  return produce(out, [&] {
    const StreamOptions options{.tf32 = get_flags(flags, DEVMAT_STREAM_TF32) != 0};
    return runtime::backend(get_device(device)).create_stream(options);
  });
}

devmat_status devmat_stream_wrap(devmat_device device, void* native, devmat_stream** out) {
  return produce(out, [&] { return runtime::backend(get_device(device)).wrap_stream(native); });
}

void devmat_stream_release(devmat_stream* stream) { delete stream; }

devmat_device devmat_stream_device(const devmat_stream* stream) {
  return stream != nullptr ? stream->value->device().value() : 0;
}

void* devmat_stream_native(const devmat_stream* stream) {
  return stream != nullptr ? stream->value->native_handle() : nullptr;
}

devmat_status devmat_stream_synchronize(devmat_stream* stream) {
  return guard([&] { get(stream, "stream")->synchronize(); });
}

devmat_status devmat_stream_query(devmat_stream* stream, int32_t* out) {
  return produce(out, [&] { return get(stream, "stream")->idle(); });
}

devmat_status devmat_stream_wait_event(devmat_stream* stream, const devmat_event* event) {
  return guard([&] { get(stream, "stream")->wait_for(*get(event, "event")); });
}

devmat_status devmat_device_synchronize(devmat_device device) {
  return guard([&] { runtime::synchronize(get_device(device)); });
}

devmat_status devmat_event_record(devmat_stream* stream, devmat_event** out) {
  return produce(out, [&] { return get(stream, "stream"); });
}

void devmat_event_release(devmat_event* event) { delete event; }

devmat_status devmat_event_synchronize(const devmat_event* event) {
  return guard([&] {
    get(event, "event")->wait();
    event->stream->after_wait();
  });
}

devmat_status devmat_event_query(const devmat_event* event, int32_t* out) {
  return produce(out, [&] {
    const bool done = get(event, "event")->done();
    if (done) event->stream->after_wait();
    return done;
  });
}

devmat_status devmat_event_elapsed(const devmat_event* start, const devmat_event* end, double* out) {
  return produce(out, [&] {
    const double seconds = runtime::seconds_between(*get(start, "start"), *get(end, "end"));
    end->stream->after_wait();
    return seconds;
  });
}

devmat_status devmat_graph_begin(devmat_stream* stream) {
  return guard([&] { get(stream, "stream")->begin_recording(); });
}

devmat_status devmat_graph_end(devmat_stream* stream, devmat_graph** out) {
  return produce(out, [&] { return get(stream, "stream")->end_recording(); });
}

devmat_status devmat_graph_replay(const devmat_graph* graph, devmat_stream* stream) {
  return guard([&] { runtime::replay(*get(graph, "graph"), get_optional(stream)); });
}

void devmat_graph_release(devmat_graph* graph) { delete graph; }
