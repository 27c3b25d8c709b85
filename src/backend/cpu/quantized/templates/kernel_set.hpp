#pragma once

#include "backend/cpu/quantized/templates/halves.hpp"
#include "backend/cpu/quantized/templates/tiles.hpp"

namespace devmat::cpu::quantized {
namespace {

template <class V, WeightFormat kFormat>
constexpr Methods make_methods() {
  constexpr Scheme kDirect = scheme_of<V>(kFormat, false);
  constexpr Scheme kTiled = scheme_of<V>(kFormat, true);
  return {{sizeof(Rounded<kDirect>), round_groups<V, kDirect>, multiply_direct<V, kFormat>},
          {sizeof(Rounded<kTiled>), round_groups<V, kTiled>, multiply_tiled<V, kFormat>},
          V::kTileRows,
          kMostDecodedGroups<V, kFormat>};
}

template <class V, WeightFormat kFormat>
constexpr Methods kMethods = make_methods<V, kFormat>();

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
