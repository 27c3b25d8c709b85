#include "backend/cpu/gemm/scratch.hpp"

#include <atomic>
#include <new>

#include "core/error.hpp"
#include "os/pages.hpp"

namespace devmat::cpu {
namespace {

// The start of each mapping.
struct alignas(64) Header {
  size_t mapped_bytes;
};

constinit std::atomic<Header*> free_blocks[256] = {};

}  // namespace

char* Scratch::borrow(size_t bytes) {
  const size_t needed = (bytes + sizeof(Header) + os::kHugePage - 1) / os::kHugePage * os::kHugePage;
  for (std::atomic<Header*>& place : free_blocks) {
    if (place.load(std::memory_order_relaxed) == nullptr) continue;
    Header* const block = place.exchange(nullptr, std::memory_order_acquire);
    if (block == nullptr) continue;
    if (block->mapped_bytes >= needed) return reinterpret_cast<char*>(block + 1);
    os::unmap_pages(block, block->mapped_bytes);
    break;
  }
  void* const pages = os::map_huge_pages(needed);
  if (pages == nullptr) {
    fail(Status::kOutOfMemory,
         "cpu is out of memory: a matrix product asked for {} to work in; free some memory or "
         "use fewer threads",
         format_bytes(needed));
  }
  return reinterpret_cast<char*>(new (pages) Header{needed} + 1);
}

void Scratch::empty_cache() noexcept {
  for (std::atomic<Header*>& place : free_blocks) {
    if (Header* const block = place.exchange(nullptr, std::memory_order_acquire)) {
      os::unmap_pages(block, block->mapped_bytes);
    }
  }
}

void Scratch::give_back(char* data) noexcept {
  Header* const block = reinterpret_cast<Header*>(data) - 1;
  for (std::atomic<Header*>& place : free_blocks) {
    Header* empty = nullptr;
    if (place.compare_exchange_strong(empty, block, std::memory_order_release, std::memory_order_relaxed)) return;
  }
  os::unmap_pages(block, block->mapped_bytes);
}

}  // namespace devmat::cpu
