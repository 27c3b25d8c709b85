#include <bit>

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/stage.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kMapBlock = 512;
// Elements in a thread's task, for operations that wait for memory and for those that wait for arithmetic.
constexpr int64_t kLightGrain = 32 << 10;
int64_t heavy_grain(DType dtype) { return dtype == DType::kFloat64 ? 1024 : 4096; }

struct Operand {
  const void* data;
  DType dtype;
  DType as;  // what the innermost loop takes it as
};

// The dtype whose loops do a dtype's arithmetic.
DType loop_dtype(DType dtype) {
  return is_half(dtype) ? DType::kFloat32 : dtype == DType::kBool ? DType::kUInt8 : dtype;
}

// Calls run(pointers, count) on neighbouring elements, until the loop is covered.
template <int N, class Run>
void map(const Loop<N>& loop, const Operand (&operands)[N], int64_t grain, const Run& run) {
  Line lines[N];
  bool all_dense = true;
  for (int i = 0; i < N; ++i) {
    lines[i] = {const_cast<void*>(operands[i].data), operands[i].dtype, loop.strides[i][loop.ndim - 1]};
    all_dense &= lines[i].is_dense(operands[i].as);
  }
  walk(loop, grain, [&](const int64_t(&at)[N], int64_t count) {
    void* pointers[N] = {};
    if (all_dense) {
      for (int i = 0; i < N; ++i) pointers[i] = lines[i].offset(at[i]).data;
      return run(pointers, count);
    }
    alignas(64) std::byte buffers[N][kMapBlock * sizeof(uint64_t)];
    for (int64_t done = 0; done < count; done += kMapBlock) {
      const int64_t size = std::min(kMapBlock, count - done);
      for (int i = 1; i < N; ++i) {
        if (done > 0 && lines[i].stride == 0) continue;  // its buffer is full of the one value already
        pointers[i] = dense(lines[i].offset(at[i]).from(done), size, operands[i].as, buffers[i]);
      }
      const Line output = lines[0].offset(at[0]).from(done);
      pointers[0] = output.is_dense(operands[0].as) ? output.data : buffers[0];
      run(pointers, size);
      if (pointers[0] != output.data) stage_out(output, size, operands[0].as, buffers[0]);
    }
  });
}

}  // namespace

void execute(const Cast& cast) {
  const Conversion convert_run = conversion(cast.to, cast.from);
  map(cast.loop, {{cast.loop.data[0], cast.to, cast.to}, {cast.loop.data[1], cast.from, cast.from}}, kLightGrain,
      [=](void* const(&pointers)[2], int64_t count) { convert_run(pointers[0], pointers[1], count); });
}

void execute(const Unary& unary) {
  const DType as = loop_dtype(unary.dtype);
  const auto run = map_loops(as).unary;
  const Operand output{unary.loop.data[0], unary.result_dtype(), is_predicate(unary.op) ? DType::kBool : as};
  map(unary.loop, {output, {unary.loop.data[1], unary.dtype, as}},
      takes_integers(unary.op) ? kLightGrain : heavy_grain(as),
      [&](void* const(&pointers)[2], int64_t count) { run(unary.op, pointers[0], pointers[1], count); });
}

void execute(const Binary& binary) {
  const DType as = loop_dtype(binary.dtype);
  auto run = map_loops(as).binary;
  if (is_floor_division(binary.op) && as == DType::kInt32) run = vector_loops().floor_division32;
  if (is_floor_division(binary.op) && as == DType::kInt64) run = vector_loops().floor_division64;
  const Operand output{binary.loop.data[0], binary.result_dtype(), is_comparison(binary.op) ? DType::kBool : as};
  map(binary.loop, {output, {binary.input(1), binary.input_dtype(1), as}, {binary.input(2), binary.input_dtype(2), as}},
      binary.op == BinaryOp::kPower || is_floor_division(binary.op) ? heavy_grain(as) : kLightGrain,
      [&](void* const(&pointers)[3], int64_t count) { run(binary.op, pointers[0], pointers[1], pointers[2], count); });
}

void execute(const Where& where) {
  DType word{};
  visit_word(where.item_size, [&]<class Word>(Word) { word = kDTypeOf<Word>; });
  const auto run = vector_loops().where[std::countr_zero(static_cast<uint32_t>(where.item_size))];
  void* const* data = where.loop.data;
  map(where.loop,
      {{data[0], word, word}, {data[1], DType::kBool, DType::kBool}, {data[2], word, word}, {data[3], word, word}},
      kLightGrain, run);
}

}  // namespace devmat::cpu
