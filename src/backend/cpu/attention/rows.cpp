#include "backend/cpu/attention/rows.hpp"

#include <numeric>

namespace devmat::cpu::attention {
namespace {

constexpr int64_t kBlockKeys = 48;  // in a block, which stays in L1 while each row passes over it

// The keys of a block that one row sees.
struct Choice {
  alignas(64) float scores[kBlockKeys];
  float biases[kBlockKeys];
  int32_t masked[kBlockKeys];
  const int32_t* keys;
  int64_t count;

  void apply_mask(const Attention& command, int64_t offset) {
    int64_t seen = 0;
    command.visit_mask([&](const auto* mask) {
      for (int32_t i = 0; i < count; ++i) {
        masked[seen] = i;
        biases[seen] = Attention::bias(mask[offset + i * command.mask_stride]);
        seen += biases[seen] != kHidden ? 1 : 0;
      }
    });
    keys = masked;
    count = seen;
  }
};

}  // namespace

Rows::Rows(const Attention& command, Arena& arena)
    : command_(command),
      queries_(arena.take(kMost * padded(command.size))),
      block_(arena.take(kBlockKeys * padded(std::max(command.size, command.value_size)))) {}

void Rows::attend(const Group& group, int64_t first_row, int64_t rows, int64_t first_key, int64_t last_key,
                  float* partials) const {
  const AttentionLoops& loops = *vector_loops().attention;
  const int64_t size = divide_up(command_.size, loops.lanes) * loops.lanes;
  const int64_t value_size = divide_up(command_.value_size, loops.lanes) * loops.lanes;
  const int64_t pitch = partial_floats(command_);
  const bool masked = command_.has(Attention::kMask);
  int64_t reaches[kMost];
  std::fill_n(partials, rows * pitch, 0.0F);
  for (int64_t r = 0; r < rows; ++r) {
    float* scaled = queries_ + r * size;
    const float* query = group.query(first_row + r, scaled);
    for (int64_t d = 0; d < command_.size; ++d) scaled[d] = query[d] * command_.scale;
    std::fill(scaled + command_.size, scaled + size, 0.0F);
    partials[r * pitch + kLargest] = kHidden;
    reaches[r] = std::min(last_key, group.reach(first_row + r));
  }
  int32_t every_key[kBlockKeys];
  std::iota(every_key, every_key + kBlockKeys, 0);

  for (int64_t first = first_key; first < reaches[rows - 1]; first += kBlockKeys) {
    const int64_t count = std::min(kBlockKeys, reaches[rows - 1] - first);
    Choice choices[kMost];
    const Block keys = group.keys(first, count, false, block_);
    for (int64_t r = 0; r < rows; ++r) {
      Choice& choice = choices[r];
      choice.keys = every_key;
      choice.count = std::clamp<int64_t>(reaches[r] - first, 0, count);
      if (masked) choice.apply_mask(command_, group.mask_offset(first_row + r) + first * command_.mask_stride);
      loops.row_scores(choice.scores, queries_ + r * size, keys.data, keys.pitch, choice.keys, choice.count, size);
      for (int64_t i = 0; masked && i < choice.count; ++i) choice.scores[i] += choice.biases[i];
    }
    const Block values = group.values(first, count, false, block_);
    for (int64_t r = 0; r < rows; ++r) {
      Choice& choice = choices[r];
      if (choice.count == 0) continue;
      float* partial = partials + r * pitch;
      const float keep = loops.row_softmax(choice.scores, choice.count, partial[kLargest], partial[kSum]);
      loops.row_product(partial + kResult, keep, choice.scores, values.data, values.pitch, choice.keys, choice.count,
                        value_size);
    }
  }
}

void Rows::finish(const Attention& command, const Group& group, int64_t row, float* partials, int64_t parts,
                  int64_t pitch) {
  auto all = Exponentials<float>::none();
  for (int64_t part = 0; part < parts; ++part)
    all.merge({partials[part * pitch + kLargest], partials[part * pitch + kSum]});
  float* result = partials + kResult;
  for (int64_t part = 0; part < parts; ++part) {
    const float* partial = partials + part * pitch;
    const float share = all.sum == 0 ? 0 : LibraryMath::exp(partial[kLargest] - all.largest) / all.sum;
    for (int64_t d = 0; d < command.value_size; ++d)
      result[d] = partial[kResult + d] * share + (part > 0 ? result[d] : 0);
  }
  group.write(row, result);
}

}  // namespace devmat::cpu::attention
