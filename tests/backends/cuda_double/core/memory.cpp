#include "core/memory.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "core/system.hpp"

namespace cuda_double {
namespace {

constexpr CUdeviceptr kFirstAddress = 0x00D0'0000'0000'0000;
constexpr size_t kAlignment = 256;
constexpr auto kPoison = std::byte{0xFF};  // a NaN in every float type

CUdeviceptr next_address = kFirstAddress;  // addresses are never used twice

auto& allocations() {
  static auto* const map = new std::map<CUdeviceptr, std::shared_ptr<Allocation>>();
  return *map;
}

size_t round_up(size_t size, size_t step) { return (size + step - 1) / step * step; }
bool is_device_address(CUdeviceptr address) { return address >= kFirstAddress && address < next_address; }

void account(const Allocation& allocation, int64_t sign) {
  const int64_t change = sign * static_cast<int64_t>(allocation.size);
  live(allocation.pinned ? "pinned_allocation" : "device_allocation") += sign;
  live(allocation.pinned ? "pinned_bytes" : "device_bytes") += change;
  if (!allocation.pinned) allocation.context->card.own_bytes() += change;
}

// Unmaps it, and says whether the bytes between it and the guard pages were untouched.
bool unmap(Allocation& allocation) {
  const auto poisoned = [](std::byte byte) { return byte == kPoison; };
  std::byte* const end = allocation.mapping + allocation.mapping_size - page_size();
  const bool intact = std::all_of(allocation.mapping + page_size(), allocation.bytes, poisoned) &&
                      std::all_of(allocation.bytes + allocation.size, end, poisoned);
  unmap_guarded(allocation.mapping, allocation.mapping_size);
  allocation.bytes = nullptr;
  account(allocation, -1);
  return intact;
}

void check_bounds(const Allocation& allocation, CUdeviceptr address, size_t size, const char* what) {
  const size_t room = allocation.address + allocation.size - address;
  if (size <= room) return;
  violation(CUDA_ERROR_INVALID_VALUE, text("%s passes the end of its allocation by %zu bytes", what, size - room));
}

}  // namespace

bool Allocation::reachable_from(const Context& other) const {
  return pinned || context == &other || other.peers[context->device];
}

std::byte* Range::bytes() const {
  if (!allocation) return reinterpret_cast<std::byte*>(address);
  require(allocation->bytes != nullptr, CUDA_ERROR_ILLEGAL_ADDRESS, "memory was freed before the work on it ran");
  return allocation->bytes + (address - allocation->address);
}

CUdeviceptr allocate(Context& context, size_t size, bool pinned) {
  require(size > 0, CUDA_ERROR_INVALID_VALUE, "an allocation of 0 bytes");
  const uint64_t room =
      pinned ? (number_setting("PINNED_MIB", 4096) << 20) - live("pinned_bytes") : context.card.free_bytes();
  if (size > room || static_cast<int64_t>(room) < 0) refuse(CUDA_ERROR_OUT_OF_MEMORY);

  // An odd number of 256-byte units that ends at a guard page: aligned as promised, and no better.
  const size_t span = round_up(size, kAlignment) | kAlignment;
  const size_t open = round_up(span, page_size());
  const size_t mapping_size = open + 2 * page_size();
  std::byte* const mapping = map_guarded(open, page_size());
  if (mapping == nullptr) refuse(CUDA_ERROR_OUT_OF_MEMORY);
  std::byte* const first = mapping + page_size();
  memset(first, static_cast<int>(kPoison), open);

  std::byte* const bytes = first + open - span;
  const CUdeviceptr address = pinned ? address_of(bytes) : next_address + (open - span);
  if (!pinned) next_address += mapping_size;
  const Allocation allocation{&context, pinned, address, size, bytes, mapping, mapping_size};
  allocations()[address] = std::make_shared<Allocation>(allocation);
  account(allocation, 1);
  return address;
}

void deallocate(CUdeviceptr address, bool pinned) {
  const auto found = allocations().find(address);
  require(found != allocations().end() && found->second->pinned == pinned, CUDA_ERROR_INVALID_VALUE,
          "the pointer was not allocated this way, or was freed already");
  const bool intact = unmap(*found->second);
  allocations().erase(found);
  require(intact, CUDA_ERROR_ILLEGAL_ADDRESS, "something wrote just outside the allocation");
}

void deallocate_all(const Context& context) {
  std::erase_if(allocations(), [&](const auto& pair) {
    if (pair.second->context == &context) unmap(*pair.second);
    return pair.second->bytes == nullptr;
  });
}

std::shared_ptr<Allocation> find_allocation(CUdeviceptr address) {
  auto found = allocations().upper_bound(address);
  if (found == allocations().begin()) return nullptr;
  --found;
  return address - found->first < found->second->size ? found->second : nullptr;
}

Range device_range(const Context& context, CUdeviceptr address, size_t size, const char* what) {
  std::shared_ptr<Allocation> allocation = find_allocation(address);
  if (!allocation) violation(CUDA_ERROR_INVALID_VALUE, text("%s is not in live device memory", what));
  if (!allocation->reachable_from(context)) {
    violation(CUDA_ERROR_INVALID_VALUE, text("%s is on device %d, which device %d has no peer access to", what,
                                             allocation->context->device, context.device));
  }
  check_bounds(*allocation, address, size, what);
  return {std::move(allocation), address};
}

Range host_range(const void* pointer, size_t size) {
  const CUdeviceptr address = address_of(pointer);
  require(pointer != nullptr && !is_device_address(address), CUDA_ERROR_INVALID_VALUE,
          "the host pointer is null or a device address");
  std::shared_ptr<Allocation> allocation = find_allocation(address);
  if (allocation) check_bounds(*allocation, address, size, "the pinned range");
  return {std::move(allocation), address};
}

}  // namespace cuda_double
