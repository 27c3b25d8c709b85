// Capture and graphs. A graph is the list of work that one stream was given.
#include <utility>

#include "core/capture.hpp"
#include "driver/driver.hpp"

using namespace cuda_double;

namespace {

struct Graph {
  Context& context;
  std::vector<Work> work;
  Mark last_launch{};  // launches of one executable graph run in turn, whatever their streams
};

auto& graphs() {
  static auto* const handles = new Handles<CUgraph, Graph, CUDA_ERROR_INVALID_VALUE>("graph");
  return *handles;
}

auto& executables() {
  static auto* const handles = new Handles<CUgraphExec, Graph, CUDA_ERROR_INVALID_VALUE>("graph_exec");
  return *handles;
}

}  // namespace

CUresult cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
  return call(__func__, [&] { begin_capture(current_stream(handle), mode); });
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  *graph = nullptr;
  std::shared_ptr<Graph> captured;
  const CUresult result = final_call(__func__, [&] {
    Stream& stream = stream_of(handle);
    captured = std::make_shared<Graph>(Graph{stream.context, end_capture(stream)});
  });
  const Lock lock(__func__);
  if (result == CUDA_SUCCESS) *graph = graphs().add(captured);
  captured.reset();
  return result;
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus* status) {
  return call(__func__, [&] {
    const std::optional<Capture>& capture = stream_of(handle).capture;
    *status = !capture           ? CU_STREAM_CAPTURE_STATUS_NONE
              : capture->spoiled ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                 : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return final_call(__func__, [&] { std::swap(*mode, thread_capture_mode()); });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph handle, unsigned long long flags) {
  return call(__func__, [&] {
    const Graph& graph = *graphs().at(handle);
    require_value(flags == 0, "the double knows no flags");
    require(&graph.context == &healthy_context(), CUDA_ERROR_INVALID_CONTEXT, "the graph is of another context");
    *executable = executables().add(std::make_shared<Graph>(graph));
  });
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream_handle) {
  return call(__func__, [&] {
    Graph& graph = *executables().at(handle);
    Stream& stream = current_stream(stream_handle);
    require_value(&graph.context == &stream.context, "the graph is of another context");
    if (stream.capture) spoil(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    for (const Work& work : graph.work) enqueue(stream, work, graph.last_launch);
    if (!graph.work.empty()) graph.last_launch = stream.end();
  });
}

CUresult cuGraphDestroy(CUgraph handle) {
  return final_call(__func__, [&] { graphs().remove(handle); });
}

CUresult cuGraphExecDestroy(CUgraphExec handle) {
  return final_call(__func__, [&] { executables().remove(handle); });
}
