#include "backend/cuda/graph.hpp"

#include "backend/cuda/cublas.hpp"
#include "backend/cuda/stream.hpp"

namespace devmat::cuda {
namespace {

class CudaGraph final : public Graph {
 public:
  CudaGraph(Card& card, const StreamOptions& options, Recording recording)
      : Graph(card, std::move(recording)), home_(CudaStream::create(card, options)) {}

  ~CudaGraph() override {
    Context& context = home_->context();
    context.clean_up([&] {
      if (executable_ != nullptr) driver().cuGraphExecDestroy(executable_);
      // The home stream's loans may go to another stream only after the last replay.
      auto* last = static_cast<CudaEvent*>(last_replay_.get());
      if (last != nullptr && driver().cuStreamWaitEvent(home_->handle(), last->handle(), 0) != CUDA_SUCCESS) {
        driver().cuEventSynchronize(last->handle());
      }
    });
  }

  void capture() {
    Context& context = home_->context();
    const ContextScope scope(context);
    prepare();
    const Turn turn = context.take_turn(Turn::kCapture);
    // Thread-local, so that other threads' CUDA calls go on as usual.
    DEVMAT_CU(context, cuStreamBeginCapture_v2, home_->handle(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    CUgraph graph = nullptr;
    try {
      for (const Command& command : recording().commands()) {
        home_->run(command);
      }
    } catch (...) {
      driver().cuStreamEndCapture(home_->handle(), &graph);
      if (graph != nullptr) driver().cuGraphDestroy(graph);
      throw;
    }
    CUresult result = driver().cuStreamEndCapture(home_->handle(), &graph);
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
    if (last_replay_) on.queue_wait(*last_replay_);  // replays share the workspace
    home_->report_faults_on(on);
    DEVMAT_CU(on.context(), cuGraphLaunch, executable_, on.handle());
    last_replay_ = on.record_or_wait();
  }

 private:
  // Nothing may allocate or wait during a capture, so borrow now all that a command might ask for.
  void prepare() {
    const auto& commands = recording().commands();
    const auto is_product = [](const Command& command) { return std::holds_alternative<Gemm>(command); };
    home_->workspace();
    home_->fault();
    if (std::any_of(commands.begin(), commands.end(), is_product) && home_->card().cublas().problem.empty()) {
      home_->blas();
    }
    last_replay_ = home_->record(false);  // the workspace's last owner may still be running
  }

  Ref<CudaStream> home_;  // where it was captured; it owns the workspace that the graph uses
  CUgraphExec executable_ = nullptr;
  os::Mutex mutex_;
  Ref<Event> last_replay_;
};

}  // namespace

Ref<Graph> compile_graph(Card& card, const StreamOptions& options, Recording recording) {
  Ref<CudaGraph> graph = make_ref<CudaGraph>(card, options, std::move(recording));
  graph->capture();
  return graph;
}

}  // namespace devmat::cuda
