#pragma once

#include "backend/cpu/attention/rows.hpp"

namespace devmat::cpu::attention {

// Attention for many rows, in panels (loops/attention.hpp) that share each block of keys and values.
class Panels {
 public:
  static constexpr int64_t kMost = 8;
  static int64_t panel_rows() { return kMostPanelVectors * vector_loops().attention->lanes; }

  Panels(const Attention& command, Arena& arena);

  // Writes up to kMost panels of rows.
  void attend(const Group& group, int64_t first_row, int64_t rows) const;

 private:
  struct Panel;

  void start(const Group& group, const Panel& panel) const;
  void apply_mask(const Group& group, const Panel& panel, int64_t first_key, int64_t keys) const;
  void hide(const Group& group, const Panel& panel, int64_t first_key, int64_t keys) const;
  void finish(const Group& group, const Panel& panel) const;

  const Attention& command_;
  const AttentionLoops& loops_;
  int64_t panel_floats_;
  float* panels_;
  float* scores_;
  float* rows_;  // a panel's queries, biases or results, one row after another
  float* keys_;
  float* values_;
  float* partial_;
  Rows single_;
};

}  // namespace devmat::cpu::attention
