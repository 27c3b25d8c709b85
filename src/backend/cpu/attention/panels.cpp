#include "backend/cpu/attention/panels.hpp"

namespace devmat::cpu::attention {
namespace {

constexpr int64_t kKeys = 128;  // in a block; a panel's scores for it stay in L1

}  // namespace

struct Panels::Panel {
  int64_t first_row;
  int64_t rows;
  int64_t vectors;
  int64_t width;  // in floats
  float* memory;

  float* largest() const { return memory; }
  float* sum() const { return memory + width; }
  float* keep() const { return memory + 2 * width; }
  float* queries() const { return memory + 3 * width; }
  float* results(const Attention& command) const { return queries() + padded(command.size) * width; }
};

Panels::Panels(const Attention& command, Arena& arena)
    : command_(command),
      loops_(*vector_loops().attention),
      panel_floats_(padded((3 + padded(command.size) + padded(command.value_size)) * panel_rows())),
      panels_(arena.take(kMost * panel_floats_)),
      scores_(arena.take(kKeys * panel_rows())),
      rows_(arena.take(padded(std::max({kKeys, command.size, command.value_size})) * panel_rows())),
      keys_(arena.take(kKeys * padded(command.size))),
      values_(arena.take(kKeys * padded(command.value_size))),
      partial_(arena.take(Rows::partial_floats(command))),
      single_(command, arena) {}

void Panels::start(const Group& group, const Panel& panel) const {
  const int64_t size = command_.size;
  const float scale = command_.scale;
  std::fill_n(panel.memory, (3 + padded(size) + padded(command_.value_size)) * panel.width, 0.0F);
  std::fill_n(panel.largest(), panel.width, kHidden);
  for (int64_t r = 0; r < panel.rows; ++r) {
    float* to = rows_ + r * padded(size);
    const float* query = group.query(panel.first_row + r, to);
    for (int64_t d = 0; d < size; ++d) to[d] = query[d] * scale;
  }
  loops_.panel_add(panel.vectors, panel.queries(), size, rows_, padded(size), panel.rows);
}

void Panels::apply_mask(const Group& group, const Panel& panel, int64_t first_key, int64_t keys) const {
  const int64_t step = command_.mask_stride;
  const bool shared = command_.mask.head == 0 && command_.mask.query == 0;
  const int64_t rows = shared ? 1 : panel.rows;
  command_.visit_mask([&](const auto* mask) {
    for (int64_t r = 0; r < rows; ++r) {
      const auto* from = mask + group.mask_offset(panel.first_row + r) + first_key * step;
      float* __restrict to = rows_ + r * kKeys;
      if (step == 1) {
        for (int64_t key = 0; key < keys; ++key) to[key] = Attention::bias(from[key]);
      } else {
        for (int64_t key = 0; key < keys; ++key) to[key] = Attention::bias(from[key * step]);
      }
    }
  });
  loops_.panel_add(panel.vectors, scores_, keys, rows_, kKeys, rows);
}

void Panels::hide(const Group& group, const Panel& panel, int64_t first_key, int64_t keys) const {
  const int64_t width = panel.width;
  if (command_.has(Attention::kMask)) apply_mask(group, panel, first_key, keys);
  // Each key past the first row's reach is hidden from one more query.
  for (int64_t key = std::max(group.reach(panel.first_row), first_key); key < first_key + keys; ++key) {
    const int64_t first_to_see = (key + command_.queries - group.length()) * command_.group_size;
    std::fill_n(scores_ + (key - first_key) * width, first_to_see - panel.first_row, kHidden);
  }
}

void Panels::finish(const Group& group, const Panel& panel) const {
  const int64_t size = command_.value_size;
  const float* results = panel.results(command_);
  const float zero = 0;
  float* checks = panel.largest();  // 0 where a row is finite
  loops_.panel_product(panel.vectors, checks, nullptr, {&zero, 0, 0}, 1, size, results);
  float* shares = panel.sum();
  for (int64_t r = 0; r < panel.width; ++r) shares[r] = shares[r] == 0 ? 0 : 1 / shares[r];
  loops_.panel_rows(panel.vectors, results, size, shares, rows_, padded(size));
  for (int64_t r = 0; r < panel.rows; ++r) {
    const int64_t row = panel.first_row + r;
    if (checks[r] == 0) {
      group.write(row, rows_ + r * padded(size));
    } else {  // perhaps only from 0 times the value of a hidden key
      single_.attend(group, row, 1, 0, command_.keys, partial_);
      Rows::finish(command_, group, row, partial_, 1, 0);
    }
  }
}

void Panels::attend(const Group& group, int64_t first_row, int64_t rows) const {
  Panel panels[kMost];
  const int64_t full = panel_rows();
  const int64_t count = divide_up(rows, full);
  for (int64_t p = 0; p < count; ++p) {
    const int64_t own = std::min(full, rows - p * full);
    const int64_t vectors = divide_up(own, loops_.lanes);
    panels[p] = {first_row + p * full, own, vectors, vectors * loops_.lanes, panels_ + p * panel_floats_};
    start(group, panels[p]);
  }
  const int64_t last_key = group.reach(first_row + rows - 1);
  for (int64_t first = 0; first < last_key; first += kKeys) {
    const int64_t in_block = std::min(kKeys, last_key - first);
    const Block k = group.keys(first, in_block, count > 2, keys_);
    const Block v = group.values(first, in_block, count > 2, values_);
    for (int64_t p = 0; p < count; ++p) {
      const Panel& panel = panels[p];
      const int64_t keys = std::min(in_block, group.reach(panel.first_row + panel.rows - 1) - first);
      if (keys <= 0) continue;
      loops_.panel_product(panel.vectors, scores_, nullptr, {k.data, k.pitch, 1}, keys, command_.size, panel.queries());
      hide(group, panel, first, keys);
      loops_.panel_softmax(panel.vectors, scores_, keys, panel.largest(), panel.sum(), panel.keep());
      loops_.panel_product(panel.vectors, panel.results(command_), panel.keep(), {v.data, 1, v.pitch},
                           command_.value_size, keys, scores_);
    }
  }
  for (int64_t p = 0; p < count; ++p) finish(group, panels[p]);
}

}  // namespace devmat::cpu::attention
