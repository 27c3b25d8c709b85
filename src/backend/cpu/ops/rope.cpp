#include <optional>

#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kPairsAtOnce = 64;
constexpr int64_t kPositionsInTask = 32;

// The angles of some neighbouring pairs. Sines cost more than all the rest, so the position after the last one is
// reached by one more turn, in float64.
class Angles {
 public:
  Angles(const Rope& rope, int64_t first, int64_t count) : count_(count) {
    for (int64_t i = 0; i < count; ++i) frequencies_[i] = rope.frequency(first + i);
  }

  template <class Value>
  void at(int64_t position, Value* cosines, Value* sines) {
    if (position_ && position > *position_ && position - 1 == *position_) {
      if (!has_step_) measure(1, step_);
      has_step_ = true;
      for (int64_t i = 0; i < count_; ++i) {
        const double cosine = now_.cosines[i];
        now_.cosines[i] = cosine * step_.cosines[i] - now_.sines[i] * step_.sines[i];
        now_.sines[i] = now_.sines[i] * step_.cosines[i] + cosine * step_.sines[i];
      }
    } else if (position != position_) {
      measure(position, now_);
    }
    position_ = position;
    for (int64_t i = 0; i < count_; ++i) {
      cosines[i] = static_cast<Value>(now_.cosines[i]);
      sines[i] = static_cast<Value>(now_.sines[i]);
    }
  }

 private:
  struct Turns {
    double cosines[kPairsAtOnce];
    double sines[kPairsAtOnce];
  };

  void measure(int64_t position, Turns& turns) const {
    for (int64_t i = 0; i < count_; ++i) {
      const double angle = static_cast<double>(position) * frequencies_[i];
      turns.cosines[i] = LibraryMath::cos(angle);
      turns.sines[i] = LibraryMath::sin(angle);
    }
  }

  int64_t count_;
  double frequencies_[kPairsAtOnce];
  Turns now_;
  Turns step_;
  bool has_step_ = false;
  std::optional<int64_t> position_;
};

// Some positions, in all heads.
template <class T>
void turn_rows(const Rope& rope, int64_t first_position, int64_t last_position) {
  const Loop<2>& heads = rope.heads;
  for (int64_t first = 0; first < rope.pairs; first += kPairsAtOnce) {
    const int64_t count = std::min(kPairsAtOnce, rope.pairs - first);
    const int64_t start = rope.interleaved ? 2 * first : first;
    Angles angles(rope, first, count);
    for (int64_t position = first_position; position < last_position; ++position) {
      int64_t at[3];
      rope.positions.locate(position, at);
      Compute<T> cosines[kPairsAtOnce];
      Compute<T> sines[kPairsAtOnce];
      angles.at(rope.position_at(at[2]), cosines, sines);
      walk_range(heads, 0, heads.size(), [&](const int64_t(&head)[2], int64_t run) {
        for (int64_t h = 0; h < run; ++h) {
          const auto row = [&](int operand) {
            return static_cast<T*>(heads.data[operand]) + at[operand] + head[operand] +
                   h * heads.strides[operand][heads.ndim - 1] + start;
          };
          T* to = row(0);
          const T* x = row(1);
          if (rope.interleaved) {
            for (int64_t i = 0; i < count; ++i) Rope::turn(to, x, 2 * i, 2 * i + 1, cosines[i], sines[i]);
          } else {
            for (int64_t i = 0; i < count; ++i) Rope::turn(to, x, i, i + rope.pairs, cosines[i], sines[i]);
          }
        }
      });
    }
  }
}

}  // namespace

void execute(const Rope& rope) {
  const int64_t positions = rope.positions.size();
  parallel_for((positions + kPositionsInTask - 1) / kPositionsInTask, [&](int64_t task) {
    visit_float_dtype(rope.dtype, [&](auto item) {
      turn_rows<decltype(item)>(rope, task * kPositionsInTask, std::min(positions, (task + 1) * kPositionsInTask));
    });
  });
}

}  // namespace devmat::cpu
