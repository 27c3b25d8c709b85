#include <algorithm>

#include "ops/attention.hpp"
#include "ops/composed.hpp"
#include "ops/gather.hpp"
#include "ops/matmul.hpp"
#include "ops/reduce.hpp"
#include "ops/sequence.hpp"
#include "ops/views.hpp"

namespace devmat::ops {
namespace {

class ComposedAttention {
  using enum BinaryOp;
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

 public:
  ComposedAttention(const AttentionOperands& operands, Stream& stream)
      : o_(operands),
        c_(stream, operands.q.dtype()),
        transposed_keys_(transpose(c_.widened(operands.k), -2, -1)),
        values_(c_.widened(operands.v)),
        keys_(transposed_keys_.shape().back()),
        queries_(operands.q.shape()[operands.q.ndim() - 2]) {
    if (o_.length) length_ = checked_length(*o_.length);
    if (!o_.length && !o_.causal && !o_.mask) return;
    // A weight of 0 would not keep a hidden infinity or NaN out of the product, so those are counted apart.
    rising_ = c_.choose(c_(kLess, values_, kInfinity), 0.0, 1.0);
    falling_ = c_.choose(c_(kGreater, values_, -kInfinity), 0.0, 1.0);
    values_ = c_.choose(c_(kLess, c_(UnaryOp::kAbs, values_), kInfinity), values_, 0.0);
  }

  void run() const {
    constexpr int64_t kMostScores = 1 << 20;
    const int64_t heads = o_.result.size() / queries_ / o_.result.shape().back();
    const int64_t step = std::max<int64_t>(kMostScores / heads / keys_, 1);
    for (int64_t first = 0; first < queries_; first += step) attend(first, std::min(first + step, queries_));
  }

 private:
  Tensor count(int64_t first, int64_t last) const {
    return arange(static_cast<double>(first), static_cast<double>(last), 1, DType::kInt32, o_.q.device(), c_.stream());
  }

  // Gathering is the one plain operation that reports a value out of range.
  Tensor checked_length(const Tensor& given) const {
    const Tensor length = given.dtype() == DType::kInt32 ? given : cast(given, DType::kInt64, c_.stream());
    const Tensor lowered = c_(kSubtract, length, static_cast<double>(keys_ + 1));
    return gather_rows(count(0, keys_ + 1), c_.choose(c_(kLess, length, 0.0), lowered, length), c_.stream());
  }

  // What is added to the scores of some queries.
  Tensor bias(int64_t first, int64_t last) const {
    Tensor added = c_.constant(0);
    if (o_.mask) {
      const bool shared = o_.mask->shape()[o_.mask->ndim() - 2] == 1;
      const Tensor mask = shared ? *o_.mask : slice(*o_.mask, -2, first, last);
      added = mask.dtype() == DType::kBool ? c_.choose(mask, 0.0, -kInfinity) : c_.widened(mask);
    }
    Tensor reach = length_ ? *length_ : count(keys_, keys_ + 1);
    if (o_.causal)
      reach = c_(kAdd, reach, reshape(count(first + 1 - queries_, last + 1 - queries_), {last - first, 1}));
    return c_.choose(c_(kLess, count(0, keys_), reach), added, -kInfinity);
  }

  void attend(int64_t first, int64_t last) const {
    Stream* stream = c_.stream();
    const Tensor q = c_(kMultiply, c_.widened(slice(o_.q, -2, first, last)), o_.scale);
    const Tensor scores = matmul(q, transposed_keys_, stream);
    std::optional<Tensor> seen;
    if (rising_) {
      const Tensor added = bias(first, last);
      const Tensor hidden = c_(kEqual, added, -kInfinity);
      binary(kAdd, scores, added, stream, &scores);
      where(hidden, added, scores, stream, &scores);
      seen = c_.choose(hidden, 0.0, 1.0);
    }
    const Tensor sees_none = c_(kEqual, reduce(ReduceOp::kMax, scores, Dims{-1}, true, stream), -kInfinity);
    Tensor result = c_.choose(sees_none, 0.0, matmul(softmax(scores, -1, stream, &scores), values_, stream));
    if (seen) {
      const Tensor rows = seen->ndim() == 1 ? reshape(*seen, {1, keys_}) : *seen;
      for (const auto& [marks, value] : {std::pair(*rising_, kInfinity), std::pair(*falling_, -kInfinity)}) {
        result = c_(kAdd, result, c_.choose(c_(kGreater, matmul(rows, marks, stream), 0.0), value, 0.0));
      }
    }
    c_.store(result, slice(o_.result, -2, first, last));
  }

  const AttentionOperands& o_;
  Composer c_;
  Tensor transposed_keys_;
  Tensor values_;
  int64_t keys_;
  int64_t queries_;
  std::optional<Tensor> length_;
  std::optional<Tensor> rising_;  // 1 where a value is NaN or +infinity, if any key may be hidden
  std::optional<Tensor> falling_;
};

}  // namespace

void composed_attention(const AttentionOperands& operands, Stream& stream) {
  ComposedAttention(operands, stream).run();
}

}  // namespace devmat::ops
