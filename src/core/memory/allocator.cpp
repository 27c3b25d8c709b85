#include "core/memory/allocator.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/error.hpp"

namespace devmat {
namespace {

constexpr size_t kMiB = size_t{1} << 20;
constexpr size_t kHostAlignment = 64;
constexpr size_t kMostCandidates = 64;  // bounds the search of the cache
constexpr size_t kFewBusyBlocks = 4;

// Eight sizes an octave, so that similar requests share blocks; never more than 2 MiB of waste.
size_t block_size(size_t bytes) {
  const size_t step = std::clamp<size_t>(std::bit_floor(bytes) / 8, 512, 2 * kMiB);
  return (bytes + step - 1) / step * step;
}

}  // namespace

class Allocator::CachedBuffer final : public Buffer {
 public:
  CachedBuffer(Allocator& owner, Blocks& block) noexcept
      : Buffer(owner.policy_.device, block.front().data, owner.policy_.owner), owner_(owner) {
    block_.splice(block_.end(), block);
    // Whoever touches the memory first is ordered behind its earlier life.
    uses_ = std::move(block_.front().uses);
    for (Use& use : uses_) use.mode = Mode::kWrite;
  }

  ~CachedBuffer() override {
    block_.front().uses = std::move(uses_);
    owner_.recycle(block_);
  }

 private:
  Allocator& owner_;
  Blocks block_;
};

// The object and its bytes in one host allocation.
class Allocator::InlineBuffer final : public Buffer {
 public:
  static void* operator new(size_t size, size_t bytes, std::nothrow_t) noexcept {
    return std::malloc(size + kHostAlignment + bytes);
  }
  static void operator delete(void* memory) noexcept { std::free(memory); }

  InlineBuffer(Allocator& owner, size_t bytes) noexcept
      : Buffer(owner.policy_.device, bytes_after(this), Device::cpu()), owner_(owner), bytes_(bytes) {}
  ~InlineBuffer() override { owner_.live_.fetch_sub(bytes_, std::memory_order_relaxed); }

 private:
  static void* bytes_after(InlineBuffer* object) noexcept {
    auto* end = reinterpret_cast<std::byte*>(object) + sizeof(InlineBuffer);
    return end + -reinterpret_cast<uintptr_t>(end) % kHostAlignment;
  }

  Allocator& owner_;
  size_t bytes_;
};

Ref<Buffer> Allocator::allocate(size_t bytes, const Stream* stream) {
  Buffer* buffer = nullptr;
  if (bytes < policy_.inline_below) {
    reserve(bytes, bytes);
    buffer = new (bytes, std::nothrow) InlineBuffer(*this, bytes);
    if (buffer == nullptr) live_.fetch_sub(bytes, std::memory_order_relaxed);
  } else {
    const size_t size = block_size(std::max<size_t>(bytes, 1));
    Blocks block = take_cached(size, stream);
    if (block.empty()) block = take_new(size, bytes);
    buffer = new (std::nothrow) CachedBuffer(*this, block);
    if (buffer == nullptr) recycle(block);
  }
  if (buffer == nullptr) throw std::bad_alloc();
  raise_peak();
  return Ref<Buffer>::adopt(buffer);
}

Allocator::Blocks Allocator::take_cached(size_t bytes, const Stream* stream) {
  const os::Lock lock(mutex_);
  Blocks::iterator candidates[kMostCandidates];
  size_t count = 0;
  const auto take = [&](Blocks::iterator block) {
    Blocks taken;
    uncache(block, taken);
    live_.fetch_add(block->bytes, std::memory_order_relaxed);
    return taken;
  };
  for (auto it = by_size_.lower_bound(bytes); it != by_size_.end() && it->first <= bytes + bytes / 4; ++it) {
    const Uses& uses = it->second->uses;
    const auto in_order = [&](const Use& use) { return use.stream.get() == stream || use.known_done(); };
    if (std::all_of(uses.begin(), uses.end(), in_order)) return take(it->second);
    candidates[count++] = it->second;
    if (count == kMostCandidates) break;
  }
  for (size_t i = count; i-- > 0;) {
    std::erase_if(candidates[i]->uses, [&](Use& use) { return use.stream.get() != stream && use.poll(); });
    const Uses& uses = candidates[i]->uses;
    if (std::all_of(uses.begin(), uses.end(), [&](const Use& use) { return use.stream.get() == stream; })) {
      return take(candidates[i]);
    }
  }
  // Reusing a block that is set aside waits for the whole device, so that is left until nothing else is in sight.
  if (count < kMostCandidates) {
    const auto set_aside = [](Blocks::iterator block) {
      return std::any_of(block->uses.begin(), block->uses.end(), [](const Use& use) { return use.device_wait != 0; });
    };
    count = std::remove_if(candidates, candidates + count, set_aside) - candidates;
  }
  // The host is running ahead of other streams. Queueing behind the oldest of them keeps the cache from growing.
  const bool enough = count == kMostCandidates || (count >= kFewBusyBlocks && count * bytes >= policy_.most_busy_bytes);
  return enough ? take(candidates[count - 1]) : Blocks();
}

Allocator::Blocks Allocator::take_new(size_t bytes, size_t asked) {
  // Sizes that keep changing would otherwise fill the device with blocks that no one asks for again.
  shrink_cache_to(std::max(256 * kMiB, 4 * peak_.load(std::memory_order_relaxed)));
  Blocks blocks(1);
  Block& block = blocks.front();
  BySize scratch;
  block.node = scratch.extract(scratch.emplace(bytes, blocks.begin()));
  block.bytes = bytes;
  reserve(bytes, asked);
  try {
    block.data = acquire(bytes);
    if (block.data == nullptr) {
      empty_cache();
      block.data = acquire(bytes);
    }
  } catch (...) {
    live_.fetch_sub(bytes, std::memory_order_relaxed);
    throw;
  }
  if (block.data == nullptr) {
    live_.fetch_sub(bytes, std::memory_order_relaxed);
    out_of_memory(asked, false);
  }
  acquisitions_.fetch_add(1, std::memory_order_relaxed);
  return blocks;
}

// Counts the bytes as live, within the limit.
void Allocator::reserve(size_t bytes, size_t asked) {
  const size_t limit = limit_.load(std::memory_order_relaxed);
  if (limit == 0) [[likely]] {
    live_.fetch_add(bytes, std::memory_order_relaxed);
    return;
  }
  size_t live = live_.load(std::memory_order_relaxed);
  do {
    if (live + bytes > limit) out_of_memory(asked, true);
    shrink_cache_to(limit - live - bytes);
  } while (!live_.compare_exchange_weak(live, live + bytes, std::memory_order_relaxed));
}

void Allocator::raise_peak() noexcept {
  const size_t live = live_.load(std::memory_order_relaxed);
  size_t peak = peak_.load(std::memory_order_relaxed);
  while (live > peak && !peak_.compare_exchange_weak(peak, live, std::memory_order_relaxed)) {
  }
}

// These two need mutex_.
void Allocator::uncache(Blocks::iterator block, Blocks& into) noexcept {
  block->node = by_size_.extract(block->position);
  cached_.fetch_sub(block->bytes, std::memory_order_relaxed);
  into.splice(into.end(), idle_, block);
}

void Allocator::cache(Blocks& blocks) noexcept {
  for (Block& block : blocks) {
    // The newest of a size goes first: it is the likeliest to be in the processor's cache.
    block.position = by_size_.insert(by_size_.lower_bound(block.bytes), std::move(block.node));
    cached_.fetch_add(block.bytes, std::memory_order_relaxed);
  }
  idle_.splice(idle_.end(), blocks);
}

void Allocator::recycle(Blocks& block) noexcept {
  Blocks surplus;
  {
    const os::Lock lock(mutex_);
    live_.fetch_sub(block.front().bytes, std::memory_order_relaxed);
    const bool too_large = block.front().bytes > policy_.most_cached && block.front().uses.empty();
    if (too_large) surplus.splice(surplus.end(), block);
    cache(block);
    const auto finished = [](Use& use) { return use.poll(); };
    while (cached_.load(std::memory_order_relaxed) > policy_.most_cached &&
           std::all_of(idle_.front().uses.begin(), idle_.front().uses.end(), finished)) {
      uncache(idle_.begin(), surplus);
    }
  }
  for (const Block& spare : surplus) give_back(spare.data);
}

void Allocator::shrink_cache_to(size_t bytes) {
  if (cached_.load(std::memory_order_relaxed) <= bytes) return;
  Blocks surplus;
  {
    const os::Lock lock(mutex_);
    while (cached_.load(std::memory_order_relaxed) > bytes) uncache(idle_.begin(), surplus);
  }
  try {
    for (; !surplus.empty(); surplus.pop_front()) {
      for (Use& use : surplus.front().uses) {
        if (!use.poll()) use.end().wait();
      }
      give_back(surplus.front().data);
    }
  } catch (...) {
    const os::Lock lock(mutex_);
    cache(surplus);
    throw;
  }
}

void Allocator::set_limit(size_t bytes) {
  const size_t live = live_.load(std::memory_order_relaxed);
  if (bytes != 0) shrink_cache_to(bytes > live ? bytes - live : 0);
  limit_.store(std::min<size_t>(bytes, INT64_MAX), std::memory_order_relaxed);
}

void Allocator::reset_statistics() noexcept {
  peak_.store(live_.load(std::memory_order_relaxed), std::memory_order_relaxed);
  acquisitions_.store(0, std::memory_order_relaxed);
}

std::optional<int64_t> Allocator::statistic(std::string_view key) const noexcept {
  if (key == "live_bytes") return live_.load(std::memory_order_relaxed);
  if (key == "cached_bytes") return cached_.load(std::memory_order_relaxed);
  if (key == "peak_bytes") return peak_.load(std::memory_order_relaxed);
  if (key == "memory_limit") return limit_.load(std::memory_order_relaxed);
  if (key == "driver_allocations") return acquisitions_.load(std::memory_order_relaxed);
  return std::nullopt;
}

void Allocator::out_of_memory(size_t asked, bool at_limit) const {
  fail(Status::kOutOfMemory, "{} is out of memory: asked for {}; {} of {} hold live tensors; {}", name(),
       format_bytes(asked), format_bytes(live_.load()), format_bytes(at_limit ? limit_.load() : capacity()),
       at_limit ? "release some, or raise the limit with devmat_device_set_memory_limit()"
                : "release some, or use smaller ones");
}

}  // namespace devmat
