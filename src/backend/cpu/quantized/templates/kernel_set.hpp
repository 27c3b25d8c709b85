#pragma once

#include "backend/cpu/quantized/templates/halves.hpp"
#include "backend/cpu/quantized/templates/tiles.hpp"

namespace devmat::cpu::quantized {
namespace {

template <class V, WeightFormat kFormat, int kRows>
constexpr Method direct_method() {
  constexpr Scheme kScheme = scheme_of<V>(kFormat, false);
  return {sizeof(Rounded<kScheme>), kRows, 1 << 30, round_groups<V, kScheme>, multiply_direct<V, kFormat, kRows>};
}

template <class V, WeightFormat kFormat>
constexpr Method tiled_method() {
  constexpr Scheme kScheme = scheme_of<V>(kFormat, true);
  return {sizeof(Rounded<kScheme>), V::kTileRows, kMostDecodedGroups<V, kFormat>, round_groups<V, kScheme>,
          multiply_tiled<V, kFormat>};
}

template <class V, WeightFormat kFormat>
constexpr Methods kMethods = {{direct_method<V, kFormat, 1>(), direct_method<V, kFormat, 2>()},
                              tiled_method<V, kFormat>()};

template <class V>
const Methods& methods_of(WeightFormat format) {
  return visit_block_format(format, [](auto tag) -> const Methods& { return kMethods<V, decltype(tag)::value>; });
}

template <class V>
constexpr KernelSet kernel_set() {
  return {methods_of<V>,
          {HalfTiles<V, Float16>::multiply, HalfTiles<V, Float16>::widen},
          {HalfTiles<V, BFloat16>::multiply, HalfTiles<V, BFloat16>::widen}};
}

}  // namespace
}  // namespace devmat::cpu::quantized
