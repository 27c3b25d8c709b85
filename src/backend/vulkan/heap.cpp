#include "backend/vulkan/heap.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace devmat::vulkan {
namespace {

constexpr size_t kSlabBytes = 8 << 20;
constexpr size_t kMostBlocks = 256;

bool is_out_of_memory(VkResult result) {
  return result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY ||
         result == VK_ERROR_TOO_MANY_OBJECTS || result == VK_ERROR_MEMORY_MAP_FAILED;
}

}  // namespace

void* Heap::acquire(size_t bytes) {
  context_.require_alive();
  const VkDeviceSize most = context_.physical().properties11.maxMemoryAllocationSize;
  const auto heap_bytes = static_cast<size_t>(context_.physical().heap_bytes());
  if (kind_ == kDevice && bytes > heap_bytes) return nullptr;
  if (bytes > most) {
    fail(Status::kOutOfMemory,
         "{} cannot hold a tensor of {}: its driver allows {} in one allocation; split the tensor", context_.device(),
         format_bytes(bytes), format_bytes(most));
  }
  // Some drivers promise more than the heap has, and fail later, with the device.
  const int64_t room = kind_ == kDevice ? context_.physical().heap_bytes() - held_bytes() : INT64_MAX;
  const os::Lock lock(mutex_);
  const auto has_room = [&](const auto& entry) {
    return entry.second.block_bytes == bytes && !entry.second.free_offsets.empty();
  };
  auto found = bytes > kSlabBytes / 2 ? slabs_.end() : std::find_if(slabs_.begin(), slabs_.end(), has_room);
  if (found == slabs_.end()) {
    if (room < 0 || bytes > static_cast<size_t>(room)) return nullptr;
    Slabs made;
    Slab& slab = made[0];
    slab.block_bytes = bytes;
    slab.blocks =
        std::clamp<size_t>(std::min<size_t>({kSlabBytes, most, static_cast<size_t>(room)}) / bytes, 1, kMostBlocks);
    for (size_t i = slab.blocks; i-- > 0;) slab.free_offsets.push_back(i * bytes);
    auto node = made.extract(0);
    try {
      node.key() = create(slab);
    } catch (...) {
      destroy(slab);
      throw;
    }
    if (node.key() == 0) {
      destroy(slab);
      return nullptr;
    }
    held_ += static_cast<int64_t>(slab.blocks * bytes);
    found = slabs_.insert(std::move(node)).position;
  }
  const size_t offset = found->second.free_offsets.back();
  found->second.free_offsets.pop_back();
  return reinterpret_cast<void*>(found->first + offset);
}

uintptr_t Heap::create(Slab& slab) {
  const auto succeeds = [&](VkResult result) {
    if (!is_out_of_memory(result)) context_.check(result, "allocating memory");
    return result == VK_SUCCESS;
  };
  VkDevice device = context_.handle();
  auto buffer = DEVMAT_VK_STRUCT(VkBufferCreateInfo, BUFFER_CREATE_INFO);
  buffer.size = slab.blocks * slab.block_bytes;
  buffer.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (kind_ == kHost ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT : 0);
  VkBuffer made_buffer = VK_NULL_HANDLE;
  if (!succeeds(context_.vkCreateBuffer(device, &buffer, nullptr, &made_buffer))) return 0;
  slab.buffer = made_buffer;

  VkMemoryRequirements needs{};
  context_.vkGetBufferMemoryRequirements(device, slab.buffer, &needs);
  constexpr VkMemoryPropertyFlags kMapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const auto type_with = [&](VkMemoryPropertyFlags flags) {
    return context_.physical().memory_type(needs.memoryTypeBits, flags);
  };
  auto addressable = DEVMAT_VK_STRUCT(VkMemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO);
  addressable.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  auto memory = DEVMAT_VK_STRUCT(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO);
  memory.pNext = &addressable;
  memory.allocationSize = needs.size;
  // The standard promises a type of each kind. The host reads uncached memory a hundred times more slowly.
  memory.memoryTypeIndex =
      kind_ == kDevice
          ? type_with(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT).value_or(0)
          : type_with(kMapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT).value_or(type_with(kMapped).value_or(0));
  VkDeviceMemory made_memory = VK_NULL_HANDLE;
  if (!succeeds(context_.vkAllocateMemory(device, &memory, nullptr, &made_memory))) return 0;
  slab.memory = made_memory;
  if (!succeeds(context_.vkBindBufferMemory(device, slab.buffer, slab.memory, 0))) return 0;

  auto address = DEVMAT_VK_STRUCT(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO);
  address.buffer = slab.buffer;
  slab.address = context_.vkGetBufferDeviceAddress(device, &address);
  if (kind_ == kDevice) return slab.address;
  void* mapped = nullptr;
  if (!succeeds(context_.vkMapMemory(device, slab.memory, 0, VK_WHOLE_SIZE, 0, &mapped))) return 0;
  return reinterpret_cast<uintptr_t>(mapped);
}

void Heap::destroy(const Slab& slab) noexcept {
  if (!context_.alive()) return;  // its queue may still name the buffer
  context_.vkDestroyBuffer(context_.handle(), slab.buffer, nullptr);
  context_.vkFreeMemory(context_.handle(), slab.memory, nullptr);
}

void Heap::give_back(void* data) noexcept {
  const os::Lock lock(mutex_);
  const auto found = slab_of(data);
  Slab& slab = found->second;
  // NOLINTNEXTLINE(bugprone-exception-escape): the vector has held every offset before
  slab.free_offsets.push_back(reinterpret_cast<uintptr_t>(data) - found->first);
  if (slab.free_offsets.size() < slab.blocks) return;
  destroy(slab);
  held_ -= static_cast<int64_t>(slab.blocks * slab.block_bytes);
  slabs_.erase(found);
}

Heap::Slabs::iterator Heap::slab_of(const void* data) noexcept {
  const auto pointer = reinterpret_cast<uintptr_t>(data);
  auto found = slabs_.upper_bound(pointer);
  if (found == slabs_.begin()) return slabs_.end();
  --found;
  return pointer - found->first < found->second.blocks * found->second.block_bytes ? found : slabs_.end();
}

std::optional<Location> Heap::locate(const void* data) {
  const os::Lock lock(mutex_);
  const auto found = slab_of(data);
  if (found == slabs_.end()) return std::nullopt;
  const VkDeviceSize offset = reinterpret_cast<uintptr_t>(data) - found->first;
  return Location{found->second.buffer, offset, found->second.address + offset};
}

}  // namespace devmat::vulkan
