#include "backend/cpu/backend.hpp"

#include "backend/cpu/gemm/scratch.hpp"
#include "backend/cpu/isa.hpp"
#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/stream.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/error.hpp"
#include "core/memory/allocator.hpp"
#include "os/host_memory.hpp"

namespace devmat::cpu {
namespace {

// Caching spares a large result its page faults. The cap keeps us from sitting on the host program's memory.
class HostAllocator final : public Allocator {
 public:
  HostAllocator() noexcept
      : Allocator(
            {.device = Device::cpu(), .owner = Device::cpu(), .inline_below = 16 << 10, .most_cached = 512 << 20}) {}

 private:
  void* acquire(size_t bytes) override { return os::allocate_host(bytes); }
  void give_back(void* data) noexcept override { os::free_host(data); }
  void trim() override {
    Scratch::empty_cache();
    os::trim_host();
  }
  std::string name() const override { return "cpu"; }
  size_t capacity() const override { return os::total_host_memory(); }
};

class CpuBackend final : public Backend {
 public:
  CpuBackend() : Backend(Device::cpu()), default_stream_(make_stream(*this)) {}

  std::optional<Property> property(std::string_view key) override {
    if (key == "name") return processor_name();
    if (key == "total_memory") return os::total_host_memory();
    if (key == "free_memory") return os::available_host_memory();
    if (key == "threads") return num_threads();
    if (key == "instruction_set") return to_string(active_isa());
    return std::nullopt;
  }
  std::vector<ProcessMemory> processes() override {
    fail(Status::kUnsupported, "cpu has no list of processes; ask a GPU");
  }

  Allocator& allocator() override { return allocator_; }
  Allocator& pinned_allocator() override { return allocator_; }
  void check_pointer(const void*) override {}

  Stream& default_stream() override { return *default_stream_; }
  Ref<Stream> create_stream(const StreamOptions&) override { return make_stream(*this); }
  Ref<Stream> wrap_stream(void* native) override {
    if (native != nullptr) fail(Status::kInvalidArgument, "cpu has no native streams; pass NULL, or a GPU");
    return default_stream_;
  }
  void block() override {}

  size_t own_layout_bytes(const PackedMatrix& weight) override { return cpu::own_layout_bytes(weight); }

 private:
  HostAllocator allocator_;
  Ref<Stream> default_stream_;
};

constinit os::Lazy<CpuBackend> instance;

}  // namespace

Backend& backend() { return instance.get(); }

}  // namespace devmat::cpu
