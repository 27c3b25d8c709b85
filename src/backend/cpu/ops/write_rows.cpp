#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/indices.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {
namespace {

Line index_list(const WriteRows& write) { return {const_cast<void*>(write.indices), write.index_dtype, 1}; }

// Every thread reads all the indices, so sharing pays only for wide rows, or for a target that misses the cache.
int64_t scatter_parts(const WriteRows& write) {
  const int64_t row_bytes = write.row.size() * write.item_size;
  if (write.count * row_bytes < 256 << 10 || (row_bytes < 64 && write.rows * row_bytes < 8 << 20)) return 1;
  return std::min<int64_t>({num_threads(), write.rows, 4 + row_bytes / 32});
}

// Rows of one element. All is passed by value, so that no write can alias it.
template <class T, class Apply>
[[gnu::noinline]] void scatter_elements(T* target, int64_t rows, int64_t pitch, const int64_t* indices, const T* values,
                                        int64_t step, int64_t count, Apply apply) {
  if (pitch == 1) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) apply(target[indices[i] + (indices[i] >> 63 & rows)], values[i * step]);
  } else {
    for (int64_t i = 0; i < count; ++i)
      apply(target[(indices[i] + (indices[i] >> 63 & rows)) * pitch], values[i * step]);
  }
}

// Calls apply(target's element, value) in the order of the indices, for the target's rows [low, high).
template <class T, class Apply>
void scatter_part(const WriteRows& write, int64_t low, int64_t high, const Apply& apply) {
  T* const target = static_cast<T*>(write.row.data[0]);
  const int64_t size = write.row.size();
  const int64_t to_step = write.row.strides[0][write.row.ndim - 1];
  const int64_t from_step = write.row.strides[1][write.row.ndim - 1];
  int64_t buffer[kIndexBlock];
  uint16_t mine[kIndexBlock];
  for (int64_t first = 0; first < write.count; first += kIndexBlock) {
    const int64_t count = std::min(kIndexBlock, write.count - first);
    const int64_t* indices = dense(index_list(write).from(first), count, buffer);
    const T* values = static_cast<const T*>(write.row.data[1]) + first * write.value_stride;
    const auto row = [&](int64_t i) { return target + write.row_of(indices[i]) * write.target_stride; };
    if (size == 1 && high - low == write.rows) {
      scatter_elements(target, write.rows, write.target_stride, indices, values, write.value_stride, count, apply);
      continue;
    }
    int64_t found = 0;
    for (int64_t i = 0; i < count; ++i) {
      mine[found] = static_cast<uint16_t>(i);
      found += static_cast<uint64_t>(write.row_of(indices[i]) - low) < static_cast<uint64_t>(high - low) ? 1 : 0;
    }
    for (int64_t k = 0; size == 1 && k < found; ++k) __builtin_prefetch(row(mine[k]), 1);
    for (int64_t k = 0; k < found; ++k) {
      T* __restrict to = row(mine[k]);
      const T* __restrict from = values + mine[k] * write.value_stride;
      if (size == 1) {
        apply(*to, *from);
      } else if (write.row.ndim == 1 && to_step == 1 && from_step == 1) {
        // The rows of other threads lie between, which the processor's own prefetching does not foresee.
        const T* later = values + mine[std::min(k + 4, found - 1)] * write.value_stride;
        for (int64_t j = 0; j < std::min<int64_t>(size, 1024 / sizeof(T)); j += 64 / sizeof(T))
          __builtin_prefetch(later + j);
        for (int64_t j = 0; j < size; ++j) apply(to[j], from[j]);
      } else {
        walk_range(write.row, 0, size, [&](const int64_t(&at)[2], int64_t length) {
          for (int64_t j = 0; j < length; ++j) apply(to[at[0] + j * to_step], from[at[1] + j * from_step]);
        });
      }
    }
  }
}

// Each row of the target belongs to one thread, so the result is that of one thread.
template <class T, class Apply>
void scatter(const WriteRows& write, const Apply& apply) {
  const int64_t parts = scatter_parts(write);
  const int64_t span = (write.rows + parts - 1) / parts;
  parallel_for(parts, [&](int64_t part) {
    if (part * span < write.rows) scatter_part<T>(write, part * span, std::min(write.rows, (part + 1) * span), apply);
  });
}

template <class T>
void add_sorted(const AddRows& add) {
  const int64_t size = add.write.row.size();
  for (int64_t place = 0; place < add.write.count; ++place) {
    for (int64_t element = 0; add.starts_a_row(place) && element < size; ++element) {
      int64_t at[2];
      add.write.row.locate(element, at);
      add.add_to_target<T>(place, at[0], add.sum_run<T>(place, add.write.count, at[1]));
    }
  }
}

}  // namespace

void execute(const WriteRows& write) {
  check_indices(index_list(write), write.count, write.rows, Fault::kRowWrite);
  visit_word(write.item_size, [&]<class Word>(Word) {
    scatter<Word>(write, [](Word& to, const Word& from) { memcpy(&to, &from, sizeof(Word)); });
  });
}

void execute(const AddRows& add) {
  check_indices(index_list(add.write), add.write.count, add.write.rows, Fault::kRowWrite);
  const auto add_as = [&]<class T>(T) { scatter<T>(add.write, [](T& to, T from) { to = static_cast<T>(to + from); }); };
  switch (add.dtype) {
    case DType::kFloat32: return add_as(float{});
    case DType::kFloat64: return add_as(double{});
    case DType::kFloat16: return add_sorted<Float16>(add);
    case DType::kBFloat16: return add_sorted<BFloat16>(add);
    case DType::kBool:
      return scatter<uint8_t>(add.write, [](uint8_t& to, uint8_t from) { to = (to | from) != 0 ? 1 : 0; });
    default: return visit_word(add.write.item_size, add_as);
  }
}

}  // namespace devmat::cpu
