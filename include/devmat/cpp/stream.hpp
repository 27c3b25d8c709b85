#pragma once

#include "devmat/cpp/device.hpp"

namespace devmat {
inline namespace v1 {

// Copies of an Event, a Stream or a Graph share one handle.
class Event {
 public:
  explicit Event(std::shared_ptr<devmat_event> handle) noexcept : handle_(std::move(handle)) {}

  devmat_event* handle() const noexcept { return handle_.get(); }
  void synchronize() const { check(devmat_event_synchronize(handle())); }
  bool query() const { return detail::call<int32_t>(devmat_event_query, handle()) != 0; }
  // Waits for both events.
  double seconds_since(const Event& start) const {
    return detail::call<double>(devmat_event_elapsed, start.handle(), handle());
  }

 private:
  std::shared_ptr<devmat_event> handle_;
};

class Stream {
 public:
  // As an argument, the default stream of whichever device the call runs on.
  Stream() = default;
  explicit Stream(Device device, uint32_t flags = 0)
      : handle_(detail::call_for_handle(devmat_stream_release, devmat_stream_create, device.handle(), flags)) {}
  // The caller's CUstream; null is the device's default stream.
  static Stream wrap(Device device, void* native = nullptr) {
    Stream stream;
    stream.handle_ = detail::call_for_handle(devmat_stream_release, devmat_stream_wrap, device.handle(), native);
    return stream;
  }

  devmat_stream* handle() const noexcept { return handle_.get(); }
  void* native() const noexcept { return devmat_stream_native(handle()); }
  Device device() const noexcept { return Device(devmat_stream_device(handle())); }

  void synchronize() const { check(devmat_stream_synchronize(handle())); }
  bool query() const { return detail::call<int32_t>(devmat_stream_query, handle()) != 0; }
  Event record() const { return Event(detail::call_for_handle(devmat_event_release, devmat_event_record, handle())); }
  void wait(const Event& event) const { check(devmat_stream_wait_event(handle(), event.handle())); }

 private:
  std::shared_ptr<devmat_stream> handle_;
};

class Graph {
 public:
  // Records what `calls` queues on the stream, without running it.
  template <class Calls>
  Graph(const Stream& stream, Calls&& calls) {
    check(devmat_graph_begin(stream.handle()));
    try {
      calls();
    } catch (...) {
      devmat_graph* abandoned = nullptr;
      devmat_graph_end(stream.handle(), &abandoned);
      devmat_graph_release(abandoned);
      throw;
    }
    handle_ = detail::call_for_handle(devmat_graph_release, devmat_graph_end, stream.handle());
  }

  devmat_graph* handle() const noexcept { return handle_.get(); }
  void replay(const Stream& stream = {}) const { check(devmat_graph_replay(handle(), stream.handle())); }

 private:
  std::shared_ptr<devmat_graph> handle_;
};

}  // namespace v1
}  // namespace devmat
