#include "runtime/streams.hpp"

#include "core/error.hpp"
#include "core/memory/borrowed_buffer.hpp"
#include "core/streams/fault_log.hpp"
#include "core/streams/graph.hpp"
#include "runtime/registry.hpp"

namespace devmat::runtime {

Stream& detail::find_stream(Device device, Stream* given) {
  if (given == nullptr) {
    Stream& stream = backend(device).default_stream();
    if (device.is_cpu()) cpu_stream.store(&stream, std::memory_order_release);
    return stream;
  }
  if (given->device() != device) {
    fail(Status::kDeviceMismatch, "the stream is on {} but this work runs on {}; pass a stream of {}, or NULL",
         given->device(), device, device);
  }
  if (device.is_gpu()) given->backend().default_stream();  // refuses a lost device, though a cached block would serve
  return *given;
}

Stream& transfer_stream(Device to, Device from, Stream* given) { return stream_for(to.is_gpu() ? to : from, given); }

void synchronize(Device device) {
  Backend& owner = backend(device);
  if (device.is_gpu()) owner.wait_for_all();
  BorrowedBuffer::run_finished_releases();
  owner.check_peers();
  owner.alarm().report_for_all();
  FaultLog::report_after_wait(owner, nullptr);
}

double seconds_between(Event& start, Event& end) {
  if (&start.backend() != &end.backend()) {
    fail(Status::kDeviceMismatch, "start is on {} but end is on {}; only events of one device share a clock",
         start.backend().device(), end.backend().device());
  }
  start.wait();
  end.wait();
  return end.seconds_since(start);
}

void replay(Graph& graph, Stream* stream) { stream_for(graph.backend().device(), stream).replay(graph); }

}  // namespace devmat::runtime
