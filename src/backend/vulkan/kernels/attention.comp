#version 460
// Variants: float32
#define GROUP_SIZE 64
#include "common.glsl"
#include "formulas.glsl"

// core/commands/attention.hpp. A workgroup takes one row of the output, and a block of keys at a time: each invocation
// scores one key, and then adds all of them to its own elements of the row, with a running softmax.
CONSTANT(0, kQuery);
CONSTANT(1, kKey);
CONSTANT(2, kMask);
ARGUMENTS {
  Loop groups;  // the output, q, k and v
  Loop limits;  // the mask and the length
  int64_t group_size, queries, keys, size, value_size, output_head, output_query, query_head, query_query;
  int64_t mask_head, mask_query, mask_stride, key_stride, value_stride, scale, length_dtype, causal, fault, fault_kind;
};
DEFINE_LOCATE(locate_group, groups)
DEFINE_LOCATE(locate_limits, limits)

const int kMostEach = 4;

shared float scores[GROUP_SIZE];
shared float weights[GROUP_SIZE];

float score_of(int64_t query, int64_t key, int64_t mask) {
  float bias = 0;
  if (mask != 0) bias = kMask != 0 ? load(mask, TYPE(kMask, 0)) : load8(mask) != 0 ? 0.0 : -INFINITY;
  if (to_word(bias) == to_word(-INFINITY)) return bias;
  float sum = 0;
  for (int64_t i = 0; i < size; ++i) {
    sum += load(query + i * size_of(TYPE(kQuery, 0)), TYPE(kQuery, 0)) * load(key + i * size_of(TYPE(kKey, 0)), TYPE(kKey, 0));
  }
  return sum * real(scale) + bias;
}

bool is_hidden(float score) { return to_word(score) == to_word(-INFINITY); }

void main() {
  const int64_t group = quotient(group_index(), queries * group_size);
  const int64_t row = group_index() - group * queries * group_size;
  const int64_t query = quotient(row, group_size);
  const int64_t head = row - query * group_size;
  const i64vec4 at = locate_group(group);
  const i64vec4 limit = locate_limits(group);
  int64_t reach = limit[1] != 0 ? load_index(limit[1], length_dtype) : keys;
  if (reach < 0 || reach > keys) {
    note_fault(fault, int(fault_kind), reach, keys);
    reach = 0;
  }
  if (causal != 0) reach += query + 1 - queries;

  float largest = -INFINITY;
  float sum = 0;
  vec4 total = vec4(0);
  for (int64_t first = 0; first < reach; first += GROUP_SIZE) {
    const int64_t key = first + local_index();
    const int64_t mask = limit[0] != 0 ? limit[0] + head * mask_head + query * mask_query + key * mask_stride : 0;
    float score = -INFINITY;
    if (key < reach) score = score_of(at[1] + head * query_head + query * query_query, at[2] + key * key_stride, mask);
    barrier();
    scores[local_index()] = score;
    barrier();
    const int count = int(min(reach - first, GROUP_SIZE));
    const float earlier = largest;
    for (int i = 0; i < count; ++i) largest = less(largest, scores[i]) ? scores[i] : largest;
    weights[local_index()] = exponential(score - largest);
    barrier();
    const float kept = is_hidden(earlier) ? 1.0 : exponential(earlier - largest);
    sum *= kept;
    total *= kept;
    for (int i = 0; i < count; ++i) {
      if (is_hidden(scores[i])) continue;
      sum += weights[i];
      [[unroll]] for (int j = 0; j < kMostEach; ++j) {
        const int element = j * GROUP_SIZE + local_index();
        if (element < value_size) {
          total[j] += weights[i] * load(at[3] + (first + i) * value_stride + element * size_of(TYPE(kKey, 0)), TYPE(kKey, 0));
        }
      }
    }
  }
  const Type type = TYPE(kQuery, 0);
  for (int element = local_index(); element < value_size; element += GROUP_SIZE) {
    const float value = magnitude_of(sum) == 0 ? 0.0 : total[element / GROUP_SIZE] / sum;
    store(at[0] + head * output_head + query * output_query + element * size_of(type), type, value);
  }
}
