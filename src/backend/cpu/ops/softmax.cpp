#include <vector>

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/stage.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kStaged = 4 << 10;       // elements in a thread's task, and the most that are staged at once
constexpr int64_t kLongestRow = 64 << 10;  // a longer one no longer stays in the cache, and is worth sharing out

template <class T>
class Normaliser {
 public:
  explicit Normaliser(const Softmax& softmax) : softmax_(softmax), loops_(float_loops<T>().softmax) {}

  void run() const {
    const Loop<2>& rows = softmax_.rows;
    const bool whole = softmax_.length <= (is_half(softmax_.dtype) ? kStaged : kLongestRow);
    // A loop inside a threaded one stays on its thread, so a few long rows go one after another.
    const bool few_and_long = !whole && rows.size() < 4 * int64_t{num_threads()};
    const int64_t grain = few_and_long ? rows.size() : (kStaged + softmax_.length - 1) / softmax_.length;
    walk(rows, grain, [&](const int64_t(&at)[2], int64_t count) {
      for (int64_t i = 0; i < count; ++i) {
        const auto row = [&](int operand) {
          return Line{rows.data[operand], softmax_.dtype, 1}.offset(at[operand] +
                                                                    i * rows.strides[operand][rows.ndim - 1]);
        };
        if (whole) {
          map(row(0), row(1), softmax_.length,
              [&](T* to, const T* x) { loops_.whole_row(softmax_.log, to, x, softmax_.length); });
        } else {
          run_in_parts(row(0), row(1));
        }
      }
    });
  }

 private:
  template <class Run>
  static void map(const Line& to, const Line& from, int64_t count, const Run& run) {
    if (to.dtype == kDTypeOf<T>) return run(static_cast<T*>(to.data), static_cast<const T*>(from.data));
    if constexpr (std::is_same_v<T, float>) {
      alignas(64) T buffer[kStaged];
      run(buffer, dense(from, count, buffer));
      stage_out(to, count, kDTypeOf<T>, buffer);
    }
  }

  void run_in_parts(const Line& to, const Line& from) const {
    const auto size = [&](int64_t part) { return std::min(kStaged, softmax_.length - part * kStaged); };
    const int64_t parts = (softmax_.length + kStaged - 1) / kStaged;
    std::vector<Exponentials<T>> measures(parts);
    parallel_for(parts, [&](int64_t part) {
      alignas(64) T buffer[kStaged];
      measures[part] = loops_.measure(dense(from.from(part * kStaged), size(part), buffer), size(part));
    });
    for (int64_t step = 1; step < parts; step *= 2) {  // in pairs, which keeps the rounding error small
      for (int64_t i = 0; i + step < parts; i += 2 * step) measures[i].merge(measures[i + step]);
    }
    parallel_for(parts, [&](int64_t part) {
      map(to.from(part * kStaged), from.from(part * kStaged), size(part),
          [&](T* out, const T* x) { loops_.normalise(softmax_.log, out, x, size(part), measures[0]); });
    });
  }

  const Softmax& softmax_;
  const SoftmaxLoops<T>& loops_;
};

}  // namespace

void execute(const Softmax& softmax) {
  if (softmax.dtype == DType::kFloat64) return Normaliser<double>(softmax).run();
  Normaliser<float>(softmax).run();
}

}  // namespace devmat::cpu
