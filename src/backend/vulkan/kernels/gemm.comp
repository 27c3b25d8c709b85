#version 460
// Variants: float32 float64
#define GROUP_SIZE 64
#include "common.glsl"
#include "product.glsl"
#include "tiles.glsl"

// A workgroup of 8×8 invocations takes a square tile of C, through shared memory. Each keeps kEach×kEach sums.
layout(constant_id = 4) const int kEach = 2;

const int kSide = 8;
const int kTile = kSide * kEach;
const int kDepth = 8;
const int kPitch = kTile + 1;  // so that a column's elements fall in different banks

shared T a_tile[kDepth * kPitch];
shared T b_tile[kDepth * kPitch];

void main() {
  const Tile tile = own_tile(kTile);
  const int y = local_index() / kSide;
  const int x = local_index() % kSide;

  T total[kEach * kEach];
  [[unroll]] for (int i = 0; i < kEach; ++i) {
    [[unroll]] for (int j = 0; j < kEach; ++j) total[i * kEach + j] = 0;
  }
  for (int done = 0; done < tile.depth; done += kDepth) {
    [[unroll]] for (int nth = 0; nth < kEach; ++nth) {
      const ivec2 of_a = slab_place(nth * GROUP_SIZE + local_index(), kTile, kDepth, tile.a_along_k);
      const ivec2 of_b = slab_place(nth * GROUP_SIZE + local_index(), kTile, kDepth, tile.b_along_k);
      a_tile[of_a.y * kPitch + of_a.x] = tile_a(tile, of_a.x, done + of_a.y);
      b_tile[of_b.y * kPitch + of_b.x] = tile_b(tile, done + of_b.y, of_b.x);
    }
    barrier();
    for (int l = 0; l < kDepth; ++l) {
      T b_row[kEach];
      [[unroll]] for (int j = 0; j < kEach; ++j) b_row[j] = b_tile[l * kPitch + j * kSide + x];
      [[unroll]] for (int i = 0; i < kEach; ++i) {
        const T factor = a_tile[l * kPitch + i * kSide + y];
        [[unroll]] for (int j = 0; j < kEach; ++j) total[i * kEach + j] = fma(factor, b_row[j], total[i * kEach + j]);
      }
    }
    barrier();
  }
  // A copy, so that indexing by a variable does not put the sums in memory all along.
  T results[kEach * kEach];
  [[unroll]] for (int i = 0; i < kEach; ++i) {
    [[unroll]] for (int j = 0; j < kEach; ++j) results[i * kEach + j] = total[i * kEach + j];
  }
  [[dont_unroll]] for (int item = 0; item < kEach * kEach; ++item) {
    deliver_in(tile, item / kEach * kSide + y, item % kEach * kSide + x, results[item]);
  }
}
