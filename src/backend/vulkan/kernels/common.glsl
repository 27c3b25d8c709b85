// What every kernel starts with. A kernel is compiled once for each work type T: float, double (FLOAT64) or int64_t
// (INTEGER). Addresses and strides are in bytes, and every argument takes 64 bits, in the order that ops/ adds them.
//
// lavapipe ends an invocation's loops after 65,535 iterations in all, so the host bounds what each one is given.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#include "codes.glsl"

#ifdef GROUP_SIZE_CONSTANT
layout(local_size_x_id = GROUP_SIZE_CONSTANT) in;
#define GROUP_SIZE int(gl_WorkGroupSize.x)
#else
#ifndef GROUP_SIZE
#define GROUP_SIZE 256
#endif
layout(local_size_x = GROUP_SIZE) in;
#endif
layout(push_constant) uniform Dispatch { int64_t first_group; };

#define ARGUMENTS layout(std430, binding = 0) uniform Arguments
#define CONSTANT(id, name) layout(constant_id = id) const int name = 0

int64_t group_index() { return first_group + int64_t(gl_WorkGroupID.x); }
int local_index() { return int(gl_LocalInvocationID.x); }

int64_t global_index() { return group_index() * GROUP_SIZE + local_index(); }

// Four of `count` items for each invocation, with neighbours side by side.
#define FOR_EACH(i, count)                                                                   \
  for (int64_t i = group_index() * 4 * GROUP_SIZE + local_index(), i##_end = min(i + 4 * GROUP_SIZE, count); \
       i < i##_end; i += GROUP_SIZE)

// GPUs divide 64-bit numbers in software.
int64_t quotient(int64_t a, int64_t b) { return (a | b) >> 32 == 0 ? int64_t(uint(a) / uint(b)) : a / b; }
int64_t divide_up(int64_t a, int64_t b) { return quotient(a + b - 1, b); }

// core/commands/loop.hpp's walk, for up to four operands.
struct Loop {
  i64vec4 data;
  i64vec4 strides[8];
  int64_t shape[8];
  int64_t ndim;
  int64_t size;
};

// Defines name(index): each operand's address at that step of the walk. A function of a Loop would copy it.
#define DEFINE_LOCATE(name, loop)                            \
  i64vec4 name(int64_t index) {                              \
    i64vec4 at = loop.data;                                  \
    for (int d = int(loop.ndim) - 1; d > 0; --d) {           \
      const int64_t outer = quotient(index, loop.shape[d]);  \
      at += (index - outer * loop.shape[d]) * loop.strides[d]; \
      index = outer;                                         \
    }                                                        \
    return at + index * loop.strides[0];                     \
  }

#include "elements.glsl"
