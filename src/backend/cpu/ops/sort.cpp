// Elements become signed integers of the same order, which is all that the quicksort takes.
#include <bit>
#include <memory>

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/quicksort.hpp"
#include "backend/cpu/ops/stage.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kKeyBlock = 1024;
constexpr int64_t kKeyGrain = 64 << 10;
constexpr int64_t kSortGrain = 4 << 10;

// T has 4 or 8 bytes, and holds the dtype's values exactly.
template <class T>
class Sorter {
  using Key = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
  static constexpr Key kMagnitude = std::numeric_limits<Key>::max();

 public:
  Sorter(const TopK& top, int32_t threads)
      : top_(top),
        threads_(threads),
        flip_(top.smallest ? 0 : -1),
        index_bits_(static_cast<int>(std::bit_width(uint64_t(top.length - 1)))) {}

  void sort(const int64_t (&at)[3]) {
    const Line input = Line{top_.rows.data[2], top_.dtype, 1}.offset(at[2]);
    if (top_.rows.data[1] == nullptr)
      return sort_values(Line{top_.rows.data[0], top_.dtype, top_.value_stride}.offset(at[0]), input);
    int64_t* order = top_.index_stride == 1 ? static_cast<int64_t*>(top_.rows.data[1]) + at[1] : room<int64_t>();
    sort_indices(order, input);
    if (top_.rows.data[0] == nullptr && top_.index_stride == 1) return;
    for_each_block([&](int64_t first, int64_t count) {
      for (int64_t place = first; place < first + count; ++place) store_ranked(top_, at, place, order[place]);
    });
  }

 private:
  // Its own inverse.
  static Key reorder(Key bits) {
    if constexpr (std::is_floating_point_v<T>) return bits ^ (bits >> (8 * sizeof(Key) - 1) & kMagnitude);
    return std::is_signed_v<T> ? bits : bits ^ ~kMagnitude;
  }

  // NaN comes last, whatever its sign.
  static Key key_of(T x, Key flip) {
    return reorder(bit_cast<Key>(is_nan(x) ? std::numeric_limits<T>::quiet_NaN() : x)) ^ flip;
  }

  template <class Item>
  Item* room() {
    if (!room_) room_.reset(new std::byte[top_.length * sizeof(Item)]);
    return reinterpret_cast<Item*>(room_.get());
  }

  template <class F>
  void for_each_block(const F& f) const {
    parallel_for((top_.length + kKeyGrain - 1) / kKeyGrain, threads_, [&](int64_t task, int32_t) {
      const int64_t last = std::min(top_.length, (task + 1) * kKeyGrain);
      for (int64_t first = task * kKeyGrain; first < last; first += kKeyBlock)
        f(first, std::min(kKeyBlock, last - first));
    });
  }

  // to[i] = f(element i, i).
  template <class Item, class F>
  void encode(Item* to, const Line& input, const F& f) const {
    for_each_block([&](int64_t first, int64_t count) {
      alignas(64) T buffer[kKeyBlock];
      const T* x = dense(input.from(first), count, buffer);
      const F local = f;
      for (int64_t i = 0; i < count; ++i) to[first + i] = local(x[i], first + i);
    });
  }

  void sort_values(const Line& output, const Line& input) {
    const bool in_place = output.is_dense(kDTypeOf<T>);
    Key* keys = in_place ? static_cast<Key*>(output.data) : room<Key>();
    encode(keys, input, [flip = flip_](T x, int64_t) { return key_of(x, flip); });
    sort_keys(keys, top_.length, threads_);
    for_each_block([&](int64_t first, int64_t count) {
      const Key flip = flip_;
      for (Key& key : std::span(keys + first, count)) key = reorder(key ^ flip);
      if (!in_place) stage_out(output.from(first), count, kDTypeOf<T>, keys + first);
    });
  }

  // Keys that are moved into the top bits of an int64. The low `spare_bits` are 0.
  struct WideKeys {
    Key flip;
    Key least;
    int spare_bits;

    int64_t operator()(T x) const {
      const uint64_t above_least = static_cast<uint64_t>(key_of(x + T(0), flip)) - least;  // one key for both zeros
      return static_cast<int64_t>(above_least << spare_bits) ^ INT64_MIN;
    }
  };

  WideKeys wide_keys(const Line& input) const {
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {  // most use few of their bits
      const auto fold = [&](Fold how) {
        return key_of(fold_loops<T>().fold(how, static_cast<const T*>(input.data), top_.length), flip_);
      };
      const auto [least, greatest] = std::minmax({fold(Fold::kMin), fold(Fold::kMax)});
      return {flip_, least, std::countl_zero((static_cast<uint64_t>(greatest) - least) | 1)};
    }
    return {flip_, ~kMagnitude, 64 - 8 * sizeof(Key)};
  }

  // Each index is sorted in the low bits of its key, which also keeps equal elements in order.
  void sort_indices(int64_t* order, const Line& input) const {
    const int64_t mask = (int64_t{1} << index_bits_) - 1;
    const WideKeys keys = wide_keys(input);
    encode(order, input, [=](T x, int64_t i) { return (keys(x) & ~mask) | i; });
    sort_keys(order, top_.length, threads_);
    if (keys.spare_bits < index_bits_) break_ties(std::span(order, top_.length), input, keys, index_bits_);
    for_each_block([&](int64_t first, int64_t count) {
      for (int64_t& entry : std::span(order + first, count)) entry &= mask;
    });
  }

  // Sorts each run whose keys agree so far by the next of the `left` bits that the indices displaced.
  void break_ties(std::span<int64_t> order, const Line& input, const WideKeys& keys, int left) const {
    const int64_t mask = (int64_t{1} << index_bits_) - 1;
    const int next_left = std::max(0, left - (63 - index_bits_));
    for (size_t first = 0, last = 1; first < order.size(); first = last++) {
      while (last < order.size() && ((order[last] ^ order[first]) & ~mask) == 0) ++last;
      if (last - first == 1) continue;
      const std::span<int64_t> run = order.subspan(first, last - first);
      for (int64_t& entry : run) {
        T element;
        const int64_t key = keys(*dense(input.from(entry & mask), 1, &element));
        entry = (key & ((int64_t{1} << left) - 1)) >> next_left << index_bits_ | (entry & mask);
      }
      if (!std::is_sorted(run.begin(), run.end())) sort_keys(run.data(), std::ssize(run), threads_);
      if (next_left > 0) break_ties(run, input, keys, next_left);
    }
  }

  const TopK& top_;
  const int32_t threads_;
  const Key flip_;
  const int index_bits_;
  std::unique_ptr<std::byte[]> room_;
};

template <class T>
void sort_rows_as(const TopK& top) {
  const Loop<3>& rows = top.rows;
  const bool shares_a_row = rows.size() < num_threads();
  walk(rows, shares_a_row ? rows.size() : (kSortGrain + top.length - 1) / top.length,
       [&](const int64_t(&first)[3], int64_t count) {
         Sorter<T> sorter(top, shares_a_row ? num_threads() : 1);
         for (int64_t r = 0; r < count; ++r) {
           int64_t at[3];
           for (int i = 0; i < 3; ++i) at[i] = first[i] + r * rows.strides[i][rows.ndim - 1];
           sorter.sort(at);
         }
       });
}

}  // namespace

void sort_rows(const TopK& top) {
  visit_dtype(top.dtype, [&]<class Stored>(Stored) {
    using Widened = std::conditional_t<kIsFloat<Stored>, float, int32_t>;
    sort_rows_as<std::conditional_t<(sizeof(Stored) < 4), Widened, Stored>>(top);
  });
}

}  // namespace devmat::cpu
