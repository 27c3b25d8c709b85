#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/stage.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kScanGrain = 32 << 10;
constexpr int64_t kScanWidth = 512;
constexpr int64_t kLeastLines = 8;

// Four at a time, so that only one addition in four waits for the one before. T is double or uint64_t.
template <class T>
T scan_block(T* to, const T* x, int64_t count, T carry) {
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) {
    const T one = x[i];
    const T two = one + x[i + 1];
    const T three = two + x[i + 2];
    const T four = three + x[i + 3];
    to[i] = carry + one;
    to[i + 1] = carry + two;
    to[i + 2] = carry + three;
    to[i + 3] = carry += four;
  }
  for (; i < count; ++i) to[i] = carry += x[i];
  return carry;
}

template <class T>
class Scanner {
 public:
  explicit Scanner(const Scan& scan) : scan_(scan), as_(is_float(scan.dtype) ? DType::kFloat64 : scan.result_dtype) {}

  void run() const {
    const bool across = scan_.runs_across_lines() && scan_.lines.shape[scan_.lines.ndim - 1] >= kLeastLines;
    const int64_t grain = std::max(across ? kScanWidth : 1, kScanGrain / scan_.length);
    walk(scan_.lines, grain, [&](const int64_t(&at)[2], int64_t count) {
      const bool packed =
          apart(0) == scan_.length && apart(1) == scan_.length && scan_.strides[0] == 1 && scan_.strides[1] == 1;
      const int64_t step = across ? kScanWidth : packed ? std::max<int64_t>(1, kScanWidth / scan_.length) : 1;
      for (int64_t i = 0; i < count; i += step) {
        const Line to = Line{scan_.lines.data[0], scan_.result_dtype, scan_.strides[0]}.offset(at[0] + i * apart(0));
        const Line from = Line{scan_.lines.data[1], scan_.dtype, scan_.strides[1]}.offset(at[1] + i * apart(1));
        across ? side_by_side(to, from, std::min(step, count - i)) : end_to_end(to, from, std::min(step, count - i));
      }
    });
  }

 private:
  static constexpr T kNothing = static_cast<T>(-0.0);  // which keeps the sign of a first zero

  int64_t apart(int operand) const { return scan_.lines.strides[operand][scan_.lines.ndim - 1]; }

  // One line, or several short ones that follow on from each other.
  void end_to_end(const Line& to, const Line& from, int64_t lines) const {
    alignas(64) T buffer[kScanWidth];
    T carry = kNothing;
    for (int64_t done = 0; done < scan_.length; done += kScanWidth) {
      const int64_t count = std::min(kScanWidth, scan_.length - done);
      const auto* x = static_cast<const T*>(dense(from.from(done), count * lines, as_, buffer));
      T* sums = to.is_dense(as_) ? static_cast<T*>(to.from(done).data) : buffer;
      for (int64_t i = 0; i < lines; ++i)
        carry = scan_block(sums + i * count, x + i * count, count, i == 0 ? carry : kNothing);
      if (sums == buffer) stage_out(to.from(done), count * lines, as_, sums);
    }
  }

  void side_by_side(const Line& to, const Line& from, int64_t lines) const {
    alignas(64) T buffer[kScanWidth];
    alignas(64) T sums[kScanWidth];
    std::fill_n(sums, lines, kNothing);
    for (int64_t row = 0; row < scan_.length; ++row) {
      const auto* x = static_cast<const T*>(dense({from.from(row).data, from.dtype, apart(1)}, lines, as_, buffer));
      for (int64_t i = 0; i < lines; ++i) sums[i] += x[i];
      stage_out({to.from(row).data, to.dtype, apart(0)}, lines, as_, sums);
    }
  }

  const Scan& scan_;
  const DType as_;
};

}  // namespace

void execute(const Scan& scan) { is_float(scan.dtype) ? Scanner<double>(scan).run() : Scanner<uint64_t>(scan).run(); }

}  // namespace devmat::cpu
