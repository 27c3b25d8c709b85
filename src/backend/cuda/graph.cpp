#include "backend/cuda/graph.hpp"

#include "backend/cuda/blas/cublas.hpp"
#include "backend/cuda/stream.hpp"

namespace devmat::cuda {
namespace {

class CudaGraph final : public Graph {
 public:
  CudaGraph(Card& card, Recording recording) : Graph(card, std::move(recording)), card_(card) {}

  ~CudaGraph() override {
    if (executable_ != nullptr) card_.context().clean_up([&] { driver().cuGraphExecDestroy(executable_); });
  }

  void capture(const StreamOptions& options) {
    const Ref<CudaStream> home = CudaStream::create(card_, options);
    Context& context = card_.context();
    const ContextScope scope(context);
    const auto& commands = recording().commands();
    const auto is_product = [](const Command& command) { return std::holds_alternative<Gemm>(command); };
    if (std::any_of(commands.begin(), commands.end(), is_product) && card_.cublas().problem.empty()) {
      home->prepare_blas();
    }
    const CaptureGate gate = context.enter_gate(CaptureGate::kCapture);
    // Thread-local, so that other threads' CUDA calls go on as usual.
    DEVMAT_CU(context, cuStreamBeginCapture_v2, home->handle(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    CUgraph graph = nullptr;
    try {
      for (const Command& command : commands) home->run(command, recording().resources());
    } catch (...) {
      driver().cuStreamEndCapture(home->handle(), &graph);
      if (graph != nullptr) driver().cuGraphDestroy(graph);
      throw;
    }
    CUresult result = driver().cuStreamEndCapture(home->handle(), &graph);
    CUgraphExec executable = nullptr;
    if (result == CUDA_SUCCESS) result = driver().cuGraphInstantiateWithFlags(&executable, graph, 0);
    if (graph != nullptr) driver().cuGraphDestroy(graph);
    context.check(result, "building the graph");
    executable_ = executable;
  }

  void launch(Stream& stream) override {
    auto& on = static_cast<CudaStream&>(stream);
    const ContextScope scope(on.context());
    const os::Lock lock(mutex_);
    DEVMAT_CU(on.context(), cuGraphLaunch, executable_, on.handle());
  }

 private:
  Card& card_;
  CUgraphExec executable_ = nullptr;
  os::Mutex mutex_;  // the driver's graph objects are not thread-safe
};

}  // namespace

Ref<Graph> compile_graph(Card& card, const StreamOptions& options, Recording recording) {
  Ref<CudaGraph> graph = make_ref<CudaGraph>(card, std::move(recording));
  graph->capture(options);
  return graph;
}

}  // namespace devmat::cuda
