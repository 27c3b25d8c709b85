#include "backend/cuda/kernels/groups.cuh"
#include "core/math/formulas.hpp"

namespace devmat::cuda {
namespace {

template <class T>
DEVMAT_DEVICE void cast_groups(const Cast& cast) {
  for_each_group(cast.loop, [&](const Group<2>& group) {
    const auto x = load_group<T>(place_of(cast.loop, group, 1), cast.from);
    store_group<Also::kAll>(place_of(cast.loop, group, 0), cast.to, x);
  });
}

template <class T>
DEVMAT_DEVICE void unary_groups(const Unary& unary) {
  for_each_group(unary.loop, [&](const Group<2>& group) {
    auto x = load_group<T>(place_of(unary.loop, group, 1), unary.dtype);
    Vector<Bool, kGroup> truths = {};
    visit_op(unary.op, [&](auto which) {
      constexpr UnaryOp kOp = decltype(which)::value;
      if constexpr (is_predicate(kOp)) {
        DEVMAT_UNROLL
        for (int i = 0; i < kGroup; ++i) truths.values[i] = Bool(unary_formula<kOp>(x.values[i]));
      } else if constexpr (is_defined<T>(kOp)) {
        DEVMAT_UNROLL
        for (T& value : x.values) value = unary_formula<kOp>(value);
      }
    });
    if (is_predicate(unary.op)) {
      store_items(place_of(unary.loop, group, 0), truths);
    } else {
      store_group(place_of(unary.loop, group, 0), unary.dtype, x);
    }
  });
}

template <class T>
DEVMAT_DEVICE void binary_groups(const Binary& binary) {
  for_each_group(binary.loop, [&](const Group<3>& group) {
    const auto input = [&](int operand) {
      Place place = place_of(binary.loop, group, operand);
      place.data = binary.input(operand);
      return load_group<T>(place, binary.input_dtype(operand));
    };
    auto a = input(1);
    const auto b = input(2);
    Vector<Bool, kGroup> truths = {};
    visit_op(binary.op, [&](auto which) {
      constexpr BinaryOp kOp = decltype(which)::value;
      DEVMAT_UNROLL
      for (int i = 0; i < kGroup; ++i) {
        if constexpr (is_comparison(kOp)) {
          truths.values[i] = Bool(binary_formula<kOp>(a.values[i], b.values[i]));
        } else if constexpr (is_defined<T>(kOp)) {
          a.values[i] = binary_formula<kOp>(a.values[i], b.values[i]);
        }
      }
    });
    if (is_comparison(binary.op)) {
      store_items(place_of(binary.loop, group, 0), truths);
    } else {
      store_group(place_of(binary.loop, group, 0), binary.dtype, a);
    }
  });
}

}  // namespace

#define DEVMAT_X(T, name)                                                                              \
  DEVMAT_KERNEL(cast_##name, kOperationThreads, Cast, cast) { cast_groups<T>(cast); }                  \
  DEVMAT_RESIDENT_KERNEL(unary_##name, kOperationThreads, 3, Unary, unary) { unary_groups<T>(unary); } \
  DEVMAT_KERNEL(binary_##name, kOperationThreads, Binary, binary) { binary_groups<T>(binary); }
DEVMAT_WORK_TYPES(DEVMAT_X)
#undef DEVMAT_X

DEVMAT_KERNEL(where_items, kOperationThreads, Where, where) {
  for_each_group(where.loop, [&](const Group<4>& group) {
    const auto condition = load_items<uint8_t>(place_of(where.loop, group, 1));
    visit_word(where.item_size, [&](auto word) {
      using Word = decltype(word);
      auto a = load_items<Word>(place_of(where.loop, group, 2));
      const auto b = load_items<Word>(place_of(where.loop, group, 3));
      DEVMAT_UNROLL
      for (int i = 0; i < kGroup; ++i) a.values[i] = condition.values[i] != 0 ? a.values[i] : b.values[i];
      store_items(place_of(where.loop, group, 0), a);
    });
  });
}

}  // namespace devmat::cuda
