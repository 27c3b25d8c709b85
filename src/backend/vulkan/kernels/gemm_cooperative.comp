#version 460
// Variants: cooperative
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#define GROUP_SIZE_CONSTANT 5
#include "common.glsl"
#include "product.glsl"
#include "tiles.glsl"

// A float16 product on the matrix units. Each of a workgroup's four subgroups takes a quarter of a tile, as matrices of
// the shape that the driver offers: M, N and K in the constant's bytes.
layout(constant_id = 4) const int kShape = 0x101010;
const int kM = kShape & 255;
const int kN = kShape >> 8 & 255;
const int kK = kShape >> 16;

const int kTile = 64;
const int kHalf = kTile / 2;
const int kDepth = 32;
const int kPitch = kDepth + 8;
const int kDown = kHalf / kM;
const int kAcross = kHalf / kN;

shared float16_t a_tile[kTile * kPitch];
shared float16_t b_tile[kTile * kPitch];
shared float c_tile[kTile * kTile];

#define MATRIX(Element, height, width, use) coopmat<Element, gl_ScopeSubgroup, height, width, gl_MatrixUse##use>

void main() {
  const Tile tile = own_tile(kTile);
  const int top = int(gl_SubgroupID) / 2 * kHalf;
  const int left = int(gl_SubgroupID) % 2 * kHalf;
  MATRIX(float, kM, kN, Accumulator) total[kDown * kAcross];
  [[unroll]] for (int i = 0; i < kDown * kAcross; ++i) total[i] = MATRIX(float, kM, kN, Accumulator)(0.0);
  for (int done = 0; done < tile.depth; done += kDepth) {
    for (int item = local_index(); item < kTile * kDepth; item += GROUP_SIZE) {
      const ivec2 of_a = slab_place(item, kTile, kDepth, tile.a_along_k);
      const ivec2 of_b = slab_place(item, kTile, kDepth, tile.b_along_k);
      a_tile[of_a.x * kPitch + of_a.y] = float16_t(tile_a(tile, of_a.x, done + of_a.y));
      b_tile[of_b.x * kPitch + of_b.y] = float16_t(tile_b(tile, done + of_b.y, of_b.x));
    }
    barrier();
    for (int l = 0; l < kDepth; l += kK) {
      MATRIX(float16_t, kK, kN, B) right[kAcross];
      [[unroll]] for (int j = 0; j < kAcross; ++j) {
        coopMatLoad(right[j], b_tile, (left + j * kN) * kPitch + l, kPitch, gl_CooperativeMatrixLayoutColumnMajor);
      }
      [[unroll]] for (int i = 0; i < kDown; ++i) {
        MATRIX(float16_t, kM, kK, A) factor;
        coopMatLoad(factor, a_tile, (top + i * kM) * kPitch + l, kPitch, gl_CooperativeMatrixLayoutRowMajor);
        [[unroll]] for (int j = 0; j < kAcross; ++j) {
          total[i * kAcross + j] = coopMatMulAdd(factor, right[j], total[i * kAcross + j]);
        }
      }
    }
    barrier();
  }
  [[unroll]] for (int i = 0; i < kDown * kAcross; ++i) {
    const int corner = (top + i / kAcross * kM) * kTile + left + i % kAcross * kN;
    coopMatStore(total[i], c_tile, corner, kTile, gl_CooperativeMatrixLayoutRowMajor);
  }
  barrier();
  for (int item = local_index(); item < kTile * kTile; item += GROUP_SIZE) {
    deliver_in(tile, item / kTile, item % kTile, c_tile[item]);
  }
}
