#include "backend/cpu/stream.hpp"

#include <chrono>

#include "backend/cpu/ops/execute.hpp"
#include "core/streams/graph.hpp"

namespace devmat::cpu {
namespace {

void run_command(const Command& command) {
  // A tiny product would notice the jump through a table.
  if (const Gemm* product = std::get_if<Gemm>(&command)) return execute(*product);
  std::visit([](const auto& which) { execute(which); }, command);
}

class CpuEvent final : public Event {
 public:
  explicit CpuEvent(Backend& backend) noexcept : Event(backend) {}

  bool done() override { return true; }
  double seconds_since(Event& start) override {
    return std::chrono::duration<double>(time_ - static_cast<CpuEvent&>(start).time_).count();
  }

 private:
  void block() override {}

  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

class CpuGraph final : public Graph {
 public:
  CpuGraph(Backend& backend, Recording recording) noexcept : Graph(backend, std::move(recording)) {}

  void launch(Stream&) override {
    for (const Command& command : recording().commands()) run_command(command);
  }
};

class CpuStream final : public Stream {
 public:
  explicit CpuStream(Backend& backend) noexcept : Stream(backend, Kind::kImmediate) {}

  void* native_handle() const noexcept override { return nullptr; }

 private:
  void run(const Command& command, const Resources&) override { run_command(command); }
  Ref<Event> record(bool) override { return make_ref<CpuEvent>(backend()); }
  void queue_wait(Event& event) override { event.wait(); }
  bool query() override { return true; }
  void block() override {}
  Ref<Graph> compile(Recording recording) override { return make_ref<CpuGraph>(backend(), std::move(recording)); }
};

}  // namespace

Ref<Stream> make_stream(Backend& backend) { return make_ref<CpuStream>(backend); }

}  // namespace devmat::cpu
