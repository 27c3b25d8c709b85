#include "backend/cpu/ops/quicksort.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kLeastSharedKeys = 4096;

template <class Key>
class Quicksort {
 public:
  using Keys = std::span<Key>;

  explicit Quicksort(const SortLoops<Key>& loops) : loops_(loops) {}

  // Splits level by level until each thread has a few parts, and then sorts those.
  void run(Keys keys, int32_t threads) const {
    if (threads == 1 || std::ssize(keys) < kLeastSharedKeys) return sort(keys, depth_limit(keys));
    std::vector<Keys> parts = {keys};
    for (int64_t size = std::ssize(keys); size >= kLeastSharedKeys && std::ssize(parts) < int64_t{8} * threads;
         size /= 4) {
      std::vector<Keys> halves(2 * parts.size());
      parallel_for(std::ssize(parts), threads, [&](int64_t i, int32_t) {
        std::tie(halves[2 * i], halves[2 * i + 1]) =
            std::ssize(parts[i]) > loops_.few ? split(parts[i]) : std::pair(parts[i], Keys());
      });
      parts = std::move(halves);
    }
    parallel_for(std::ssize(parts), threads, [&](int64_t i, int32_t) { sort(parts[i], depth_limit(parts[i])); });
  }

 private:
  static int depth_limit(Keys keys) { return 2 * static_cast<int>(std::bit_width(keys.size())); }

  void sort(Keys keys, int depth_left) const {
    while (std::ssize(keys) > loops_.few) {
      if (depth_left-- == 0) return std::sort(keys.begin(), keys.end());  // the pivots were poor
      const auto [low, high] = split(keys);
      sort(low, depth_left);
      keys = high;
    }
    if (keys.size() > 1) loops_.sort_few(keys.data(), std::ssize(keys));
  }

  // Two smaller parts that are left to sort.
  std::pair<Keys, Keys> split(Keys keys) const {
    const Key pivot = median_of_sample(keys);
    const size_t low = loops_.partition(keys.data(), std::ssize(keys), pivot);
    if (low < keys.size()) return {keys.first(low), keys.subspan(low)};
    // The pivot is the greatest, so its copies are done once they are last.
    if (pivot == std::numeric_limits<Key>::min()) return {};
    return {keys.first(loops_.partition(keys.data(), std::ssize(keys), pivot - 1)), {}};
  }

  Key median_of_sample(Keys keys) const {
    Key sample[128];
    const uint64_t count = std::clamp<uint64_t>(keys.size() / 64, 7, loops_.few);
    const uint64_t span = keys.size() / count;
    // One from each span, at an irregular place, so that a period in the data does not bias them.
    for (uint64_t i = 0; i < count; ++i) sample[i] = keys[i * span + (span * (i * 40503 % 65536) >> 16)];
    loops_.sort_few(sample, static_cast<int64_t>(count));
    return sample[count / 2];
  }

  const SortLoops<Key>& loops_;
};

}  // namespace

void sort_keys(int32_t* keys, int64_t count, int32_t threads) {
  Quicksort(vector_loops().sort32).run(std::span(keys, count), threads);
}

void sort_keys(int64_t* keys, int64_t count, int32_t threads) {
  Quicksort(vector_loops().sort64).run(std::span(keys, count), threads);
}

}  // namespace devmat::cpu
