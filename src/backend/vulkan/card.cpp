#include "backend/vulkan/card.hpp"

#include "backend/vulkan/ops/execute.hpp"
#include "backend/vulkan/stream.hpp"
#include "core/error.hpp"
#include "os/host_memory.hpp"

namespace devmat::vulkan {
namespace {

Allocator::Policy policy_for(Device device, Heap::Kind kind) {
  if (kind == Heap::kDevice) return {.device = device, .owner = device};
  // Reusing a busy block makes the host wait, so let several uploads be in flight first.
  return {.device = Device::cpu(), .owner = device, .most_cached = 256 << 20, .most_busy_bytes = 32 << 20};
}

}  // namespace

HeapAllocator::HeapAllocator(Context& context, Heap::Kind kind) noexcept
    : Allocator(policy_for(context.device(), kind)), context_(context), kind_(kind), heap_(context, kind) {}

std::string HeapAllocator::name() const {
  return format("{}{}", kind_ == Heap::kHost ? "the pinned host memory of " : "", context_.device());
}

size_t HeapAllocator::capacity() const {
  return kind_ == Heap::kHost ? os::total_host_memory() : context_.physical().heap_bytes();
}

Card::Card(int32_t index, const Instance& instance, VkPhysicalDevice handle)
    : Backend(Device::of(PlatformId::kVulkan, index)), physical_(instance, handle), context_(device(), physical_) {
  if (!physical_.has_float64) lack_float64();
}

Queue& Card::queue() {
  context_.require_alive();
  return queue_.get([&] {
    context_.start();
    return new Queue(context_, pinned_allocator_.heap());
  });
}

void Card::close() noexcept {
  if (Queue* started = queue_.peek()) started->close();
}

Stream& Card::default_stream() {
  queue();
  return default_stream_.get([&] { return make_stream(*this).detach(); });
}

Ref<Stream> Card::create_stream(const StreamOptions& /*options*/) {
  queue();
  return make_stream(*this);
}

Ref<Stream> Card::wrap_stream(void* native) {
  if (native != nullptr) {
    fail(Status::kUnsupported, "{} is a Vulkan device, and only CUDA has native streams; use devmat_stream_create()",
         device());
  }
  return Ref(&default_stream());
}

void* Card::allocate_mapped(size_t bytes) {
  void* memory = pinned_allocator_.heap().acquire(bytes);
  if (memory == nullptr) context_.check(VK_ERROR_OUT_OF_HOST_MEMORY, "vkAllocateMemory");
  return memory;
}

void Card::check_pointer(const void* data) {
  if (allocator_.heap().locate(data)) return;
  fail(Status::kDeviceMismatch,
       "data is not memory of {} that devmat allocated, and a Vulkan device can wrap no other; wrap host memory on the "
       "CPU, then call devmat_tensor_to()",
       device());
}

bool Card::runs(const Command& command) {
  return std::visit([](const auto& which) { return vulkan::runs(which); }, command);
}

size_t Card::scratch_bytes(const Command& command) {
  return std::visit([&](const auto& which) { return vulkan::scratch_bytes(*this, which); }, command);
}

std::optional<Property> Card::property(std::string_view key) {
  context_.require_alive();
  const uint32_t api = physical_.properties.apiVersion;
  if (key == "name") return physical_.properties.deviceName;
  if (key == "type") return physical_.type();
  if (key == "vulkan_version") return format("{}.{}", VK_API_VERSION_MAJOR(api), VK_API_VERSION_MINOR(api));
  if (key == "lacks") return physical_.lacks.empty() && !physical_.has_float64 ? "float64" : physical_.lacks;
  if (api < VK_API_VERSION_1_2) return std::nullopt;
  if (key == "total_memory") return physical_.heap_bytes();
  if (key == "free_memory") {
    const int64_t unused = physical_.heap_bytes() - allocator_.heap().held_bytes();
    return std::min(unused, physical_.budget_left().value_or(unused));
  }
  if (key == "driver_version")
    return format("{} {}", physical_.properties12.driverName, physical_.properties12.driverInfo);
  if (key == "uuid") {
    std::string text;
    for (const uint8_t byte : physical_.properties11.deviceUUID) text += format("{:02x}", byte);
    return text;
  }
  if (key == "gemm") return physical_.cooperative_shape != 0 ? "built-in, with cooperative matrices" : "built-in";
  return std::nullopt;
}

std::vector<ProcessMemory> Card::processes() {
  fail(Status::kUnsupported, "{} is a Vulkan device, and only NVML can list a GPU's processes", device());
}

VkQueryPool Card::take_query() {
  const os::Lock lock(queries_mutex_);
  if (!spare_queries_.empty()) {
    VkQueryPool pool = spare_queries_.back();
    spare_queries_.pop_back();
    return pool;
  }
  spare_queries_.reserve(++queries_);  // so that keeping one cannot fail
  auto info = DEVMAT_VK_STRUCT(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO);
  info.queryType = VK_QUERY_TYPE_TIMESTAMP;
  info.queryCount = 1;
  VkQueryPool pool = VK_NULL_HANDLE;
  DEVMAT_VK(context_, vkCreateQueryPool, context_.handle(), &info, nullptr, &pool);
  return pool;
}

void Card::keep_query(VkQueryPool pool) noexcept {
  const os::Lock lock(queries_mutex_);
  spare_queries_.push_back(pool);
}

}  // namespace devmat::vulkan
