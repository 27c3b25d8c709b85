#include <algorithm>
#include <vector>

#include "device.hpp"
#include "lease.hpp"
#include "module.hpp"
#include "scope.hpp"

namespace devmat::python {
namespace {

using StreamOwner = Owner<devmat_stream, devmat_stream_release>;

struct Stream {
  StreamOwner handle;
  bool recording = false;
  bool is_wrapped = false;
};

struct Event {
  Owner<devmat_event, devmat_event_release> handle;
};

struct Graph {
  nb::object stream;
  Owner<devmat_graph, devmat_graph_release> handle;

  devmat_stream* recorder() const { return nb::cast<const Stream&>(stream).handle.get(); }
};

Scope stream_scope;
std::vector<devmat_device> used_gpus;

Stream create_stream(const DeviceLike& device, bool tf32) {
  return {StreamOwner(ask<devmat_stream*>(devmat_stream_create, device_of(device), tf32 ? DEVMAT_STREAM_TF32 : 0))};
}

Stream wrap_stream(uintptr_t native, const DeviceLike& device) {
  return {StreamOwner(ask<devmat_stream*>(devmat_stream_wrap, device_of(device), reinterpret_cast<void*>(native))),
          false, true};
}

void synchronize(const DeviceLike& device) {
  if (!device.is_none()) return check(unlocked(devmat_device_synchronize, device_of(device)));
  for (size_t i = 0; i < used_gpus.size(); ++i) {  // other threads may add to it
    const devmat_status status = unlocked(devmat_device_synchronize, used_gpus[i]);
    if (status != DEVMAT_ERROR_NO_DEVICE) check(status);
  }
}

void begin_recording(Graph& graph) {
  if (graph.handle.get() != nullptr) fail(DEVMAT_ERROR_STATE, "the graph is recorded already; make a new Graph");
  stream_scope.enter(graph.stream);
  const devmat_status status = unlocked(devmat_graph_begin, graph.recorder());
  if (status != DEVMAT_OK) stream_scope.leave(graph.stream);
  check(status);
  nb::cast<Stream&>(graph.stream).recording = true;
}

void end_recording(Graph& graph, const nb::args& exception) {
  stream_scope.leave(graph.stream);
  nb::cast<Stream&>(graph.stream).recording = false;
  devmat_graph* recorded = nullptr;
  const devmat_status status = unlocked(devmat_graph_end, graph.recorder(), &recorded);
  decltype(graph.handle) handle(recorded);
  // Half a recording is dropped, and the exception that cut it short is the one to report.
  if (!exception.empty() && !exception[0].is_none()) return;
  check(status);
  graph.handle = std::move(handle);
}

void replay(const Graph& graph) {
  if (graph.handle.get() == nullptr) fail(DEVMAT_ERROR_STATE, "the graph is empty; record calls inside `with graph:`");
  check(unlocked(devmat_graph_replay, graph.handle.get(), current_stream(devmat_stream_device(graph.recorder()))));
}

const Stream* find_stream(devmat_device device) {
  return stream_scope.find<Stream>(
      [=](const Stream& stream) { return devmat_stream_device(stream.handle.get()) == device; });
}

bool is_recording(const Tensor& tensor) {
  const Stream* found = find_stream(tensor.device());
  return found != nullptr && found->recording;
}

}  // namespace

void refuse_export_if_recording(const Tensor& tensor) {
  if (!is_recording(tensor)) return;
  fail(DEVMAT_ERROR_STATE,
       "a graph is recording, so nothing has run and the tensor cannot be read back or shared; do that before the "
       "`with` block, or after a replay");
}

devmat_stream* current_stream(devmat_device device) {
  if (device != kCpu && std::find(used_gpus.begin(), used_gpus.end(), device) == used_gpus.end()) {
    used_gpus.push_back(device);
  }
  const Stream* found = find_stream(device);
  return found != nullptr ? found->handle.get() : nullptr;
}

nb::object own_current_stream(devmat_device device) {
  const Stream* found = find_stream(device);
  return found != nullptr && !found->is_wrapped ? nb::find(*found) : nb::object();
}

void bind_streams(nb::module_& m) {
  nb::class_<Event>(m, "Event", "A point in a stream's work, from Stream.record().")
      .def(
          "synchronize", [](const Event& self) { check(unlocked(devmat_event_synchronize, self.handle.get())); },
          "Wait until it has happened.")
      .def(
          "query", [](const Event& self) { return ask<int32_t>(devmat_event_query, self.handle.get()) != 0; },
          "Whether it has happened.")
      .def(
          "seconds_until",
          [](const Event& self, const Event& end) {
            return ask<double>(devmat_event_elapsed, self.handle.get(), end.handle.get());
          },
          "end"_a, "The time from this event to a later one of the same device. Waits for both.");

  nb::class_<Stream>(m, "Stream",
                     "A queue of work on one device. Inside `with stream:`, all calls on that device go to it.\n\n"
                     "Work that touches the same memory is ordered between streams by itself. With tf32, float32 "
                     "products may round their inputs to 10 bits.")
      .def(
          "__init__",
          [](Stream* self, const DeviceLike& device, bool tf32) { new (self) Stream(create_stream(device, tf32)); },
          "device"_a = nb::none(), nb::kw_only(), "tf32"_a = false)
      .def_static("wrap", wrap_stream, "native"_a, "device"_a = nb::none(),
                  "Another library's CUDA stream, by its address; it must outlive the result. 0 is the default stream.")
      .def_prop_ro(
          "device", [](const Stream& self) { return Device{devmat_stream_device(self.handle.get())}; },
          "The device that runs the work.")
      .def_prop_ro(
          "native",
          [](const Stream& self) { return reinterpret_cast<uintptr_t>(devmat_stream_native(self.handle.get())); },
          "The address of the CUDA stream; 0 on the CPU.")
      .def(
          "synchronize", [](const Stream& self) { check(unlocked(devmat_stream_synchronize, self.handle.get())); },
          "Wait for the work that is queued.")
      .def(
          "query", [](const Stream& self) { return ask<int32_t>(devmat_stream_query, self.handle.get()) != 0; },
          "Whether all the work has ended.")
      .def(
          "record",
          [](const Stream& self) {
            return Event{decltype(Event::handle)(ask<devmat_event*>(devmat_event_record, self.handle.get()))};
          },
          "An event that happens when the work now queued has ended.")
      .def(
          "wait",
          [](const Stream& self, const Event& event) {
            check(unlocked(devmat_stream_wait_event, self.handle.get(), event.handle.get()));
          },
          "event"_a, "Make later work wait for the event, which may be another device's.")
      .def("__enter__",
           [](nb::pointer_and_handle<Stream> self) -> nb::typed<nb::object, Stream> {
             stream_scope.enter(self.h);
             return nb::borrow(self.h);
           })
      .def("__exit__", [](nb::handle self, const nb::args&) { stream_scope.leave(self); });

  nb::class_<Graph>(m, "Graph",
                    "Calls that are recorded once, inside `with graph:`, and replayed with one call.\n\n"
                    "Recording runs nothing. Numbers and seeds are recorded by value, so keep what changes in tensors.")
      .def(
          "__init__",
          [](Graph* self, const DeviceLike& device, bool tf32) {
            new (self) Graph{nb::cast(create_stream(device, tf32)), decltype(Graph::handle)()};
          },
          "device"_a = nb::none(), nb::kw_only(), "tf32"_a = false)
      .def("replay", replay, "Queue the recorded work, on the same memory.")
      .def("__enter__",
           [](nb::pointer_and_handle<Graph> self) -> nb::typed<nb::object, Graph> {
             begin_recording(*self.p);
             return nb::borrow(self.h);
           })
      .def("__exit__", end_recording);

  m.def("is_recording", is_recording, "tensor"_a);
  m.def("synchronize", synchronize, "device"_a = nb::none(),
        "Wait for a device's work, or for that of every GPU that has been given any.");
}

}  // namespace devmat::python
