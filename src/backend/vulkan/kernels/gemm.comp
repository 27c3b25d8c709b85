#version 460
// Variants: float32 float64
#define GROUP_SIZE 64
#include "common.glsl"
#include "product.glsl"
#include "tiles.glsl"

// A workgroup of 8×8 invocations takes a square tile of C, through shared memory. Each keeps kEach×kEach sums, of
// neighbours in fours, or in pairs for the smallest tile.
layout(constant_id = 4) const int kEach = 2;

#ifdef FLOAT64
#define T4 dvec4
#else
#define T4 vec4
#endif

const int kSide = 8;
const int kTile = kSide * kEach;
const int kDepth = 8;
const int kLanes = kEach < 4 ? kEach : 4;
const int kVectors = kEach / kLanes;
const int kPitch = kTile / kLanes + 1;  // so that a column's elements fall in different banks

shared T4 a_tile[kDepth * kPitch];
shared T4 b_tile[kDepth * kPitch];

void main() {
  const Tile tile = own_tile(kTile);
  const int y = local_index() / kSide;
  const int x = local_index() % kSide;

  T4 total[kEach * kVectors];
  [[unroll]] for (int i = 0; i < kEach * kVectors; ++i) total[i] = T4(0);
  for (int done = 0; done < tile.depth; done += kDepth) {
    [[unroll]] for (int nth = 0; nth < kVectors; ++nth) {
      const ivec2 of_a = slab_place(nth * GROUP_SIZE + local_index(), kTile / kLanes, kDepth, tile.a_along_k);
      const ivec2 of_b = slab_place(nth * GROUP_SIZE + local_index(), kTile / kLanes, kDepth, tile.b_along_k);
      T4 from_a = T4(0);
      T4 from_b = T4(0);
      [[unroll]] for (int lane = 0; lane < kLanes; ++lane) {
        from_a[lane] = tile_a(tile, of_a.x * kLanes + lane, done + of_a.y);
        from_b[lane] = tile_b(tile, done + of_b.y, of_b.x * kLanes + lane);
      }
      a_tile[of_a.y * kPitch + of_a.x] = from_a;
      b_tile[of_b.y * kPitch + of_b.x] = from_b;
    }
    barrier();
    for (int l = 0; l < kDepth; ++l) {
      T4 b_row[kVectors];
      [[unroll]] for (int j = 0; j < kVectors; ++j) b_row[j] = b_tile[l * kPitch + j * kSide + x];
      [[unroll]] for (int i = 0; i < kVectors; ++i) {
        const T4 factors = a_tile[l * kPitch + i * kSide + y];
        [[unroll]] for (int item = 0; item < kEach; ++item) {
          const int sum = i * kEach + item;
          total[sum] = fma(T4(factors[item / kVectors]), b_row[item % kVectors], total[sum]);
        }
      }
    }
    barrier();
  }
  // A copy, so that indexing by a variable does not put the sums in memory all along.
  T4 results[kEach * kVectors];
  [[unroll]] for (int i = 0; i < kEach * kVectors; ++i) results[i] = total[i];
  [[dont_unroll]] for (int sum = 0; sum < kEach * kVectors; ++sum) {
    const T4 sums = results[sum];
    const int row = (sum / kEach * kSide + y) * kLanes + sum % kEach / kVectors;
    [[dont_unroll]] for (int lane = 0; lane < kLanes; ++lane) {
      deliver_in(tile, row, (sum % kVectors * kSide + x) * kLanes + lane, sums[lane]);
    }
  }
}
