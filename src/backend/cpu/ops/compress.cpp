#include <cstring>
#include <numeric>
#include <vector>

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/stage.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kMaskBlock = 1024;
constexpr int64_t kCompressGrain = 64 << 10;

// For each set of eight truths, the places of the true ones, and then how many they are.
constexpr auto kTruePlaces = [] {
  std::array<std::array<uint16_t, 9>, 256> places{};
  for (unsigned set = 0; set < 256; ++set) {
    for (uint16_t bit = 0; bit < 8; ++bit) {
      if ((set >> bit & 1U) != 0) places[set][places[set][8]++] = bit;
    }
  }
  return places;
}();

// Lists the true ones without a branch, and gives their number.
int64_t list_true(const uint8_t* truths, int64_t count, uint16_t* places) {
  constexpr uint64_t kLowBits = 0x7F7F7F7F7F7F7F7F;
  using Eight [[gnu::vector_size(16)]] = uint16_t;
  int64_t found = 0;
  int64_t i = 0;
  for (Eight first = {}; i + 8 <= count; i += 8, first += 8) {
    uint64_t word = 0;
    memcpy(&word, truths + i, 8);
    const uint64_t top_bits = (((word & kLowBits) + kLowBits) | word) & ~kLowBits;
    const auto& listed = kTruePlaces[top_bits * 0x0002040810204081 >> 56];  // the product gathers them
    Eight eight;
    memcpy(&eight, listed.data(), sizeof(eight));
    eight += first;
    memcpy(places + found, &eight, sizeof(eight));
    found += listed[8];
  }
  for (; i < count; found += truths[i++] != 0 ? 1 : 0) places[found] = static_cast<uint16_t>(i);
  return found;
}

// Calls f(truths, count, place, the source's offset) on blocks of places [first, last).
template <class F>
void for_each_mask_block(const Loop<2>& places, int64_t first, int64_t last, const F& f) {
  const Line mask{places.data[0], DType::kUInt8, places.strides[0][places.ndim - 1]};
  walk_range(places, first, last, [&](const int64_t(&at)[2], int64_t count) {
    uint8_t buffer[kMaskBlock];
    for (int64_t done = 0; done < count; done += kMaskBlock) {
      const int64_t size = std::min(kMaskBlock, count - done);
      f(dense(mask.offset(at[0]).from(done), size, buffer), size, first + done,
        at[1] + done * places.strides[1][places.ndim - 1]);
    }
    first += count;
  });
}

// Places [first, last), into the output from `row` on.
template <int64_t kSize>
void compress_span(const Compress& compress, int64_t first, int64_t last, int64_t row) {
  const int64_t row_size = compress.row.size();
  const int64_t pitch = compress.places.strides[1][compress.places.ndim - 1] * kSize;
  const int64_t step = compress.row.strides[1][compress.row.ndim - 1];
  for_each_mask_block(compress.places, first, last,
                      [&](const uint8_t* truths, int64_t count, int64_t place, int64_t offset) {
                        uint16_t chosen[kMaskBlock + 8];
                        // Another thread may have changed the mask since it was counted.
                        const int64_t found = std::min(list_true(truths, count, chosen), compress.rows - row);
                        std::byte* to = static_cast<std::byte*>(compress.row.data[0]) + row * row_size * kSize;
                        row += found;
                        if (compress.places.data[1] == nullptr) {
                          for (int64_t i = 0; i < found; ++i) reinterpret_cast<int64_t*>(to)[i] = place + chosen[i];
                          return;
                        }
                        const std::byte* from = static_cast<const std::byte*>(compress.places.data[1]) + offset * kSize;
                        if (row_size == 1) {
                          for (int64_t i = 0, apart = pitch; i < found; ++i)
                            memcpy(to + i * kSize, from + chosen[i] * apart, kSize);
                          return;
                        }
                        for (int64_t i = 0; i < found; ++i, to += row_size * kSize) {
                          walk_range(compress.row, 0, row_size, [&](const int64_t(&at)[2], int64_t size) {
                            const std::byte* start = from + chosen[i] * pitch + at[1] * kSize;
                            if (step == 1) return void(memcpy(to + at[0] * kSize, start, size * kSize));
                            for (int64_t j = 0; j < size; ++j)
                              memcpy(to + (at[0] + j) * kSize, start + j * step * kSize, kSize);
                          });
                        }
                      });
}

}  // namespace

void execute(const Compress& compress) {
  const int64_t size = compress.places.size();
  const int64_t tasks = std::clamp<int64_t>((size + compress.rows * compress.row.size()) / kCompressGrain, 1,
                                            std::min(size, int64_t{4} * num_threads()));
  const auto start = [&](int64_t task) { return size / tasks * task + std::min(task, size % tasks); };
  std::vector<int64_t> rows(tasks);  // at which each task starts
  parallel_for(tasks - 1, [&](int64_t task) {
    int64_t total = 0;
    for_each_mask_block(
        compress.places, start(task), start(task + 1),
        [&](const uint8_t* truths, int64_t count, int64_t, int64_t) { total += count_true(truths, count); });
    rows[task + 1] = total;
  });
  std::partial_sum(rows.begin(), rows.end(), rows.begin());
  visit_word(compress.item_size, [&](auto word) {
    parallel_for(tasks, [&](int64_t task) {
      compress_span<sizeof(word)>(compress, start(task), start(task + 1), std::min(rows[task], compress.rows));
    });
  });
}

}  // namespace devmat::cpu
