#include "nn/batches.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "nn/seeds.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"

namespace devmat::nn {
namespace {

// Fisher and Yates's shuffle, written out because std::shuffle differs between C++ libraries.
Tensor shuffled(int64_t count, uint64_t seed) {
  Tensor order = ops::empty({count}, DType::kInt64, Device::cpu(), nullptr);
  auto* indices = reinterpret_cast<int64_t*>(order.data());
  for (int64_t i = 0; i < count; ++i) {
    indices[i] = i;
    std::swap(indices[i], indices[derive(seed, i) % static_cast<uint64_t>(i + 1)]);
  }
  return order;
}

}  // namespace

Batches::Batches(const Data& data, const char* name, int64_t batch_size, std::optional<uint64_t> seed)
    : data_(data), name_(name), batch_size_(batch_size), seed_(seed) {
  if (!data.tensors) return;
  if (batch_size <= 0) fail(Status::kInvalidArgument, "batch_size is {}; it must be 1 or more", batch_size);
  check(*data.tensors);
}

void Batches::check(const Examples& examples) const {
  const Shape& x = examples.x.shape();
  const Shape& y = examples.y.shape();
  if (x.size() < 2 || y.empty() || x[0] != y[0] || x[0] == 0) {
    fail(
        Status::kShape,
        "the {} data has x of shape {} and y of shape {}; x must be (rows, features...), and y must have as many rows, "
        "at least 1",
        name_, x, y);
  }
}

void Batches::begin(int32_t epoch, Place from) {
  epoch_ = epoch;
  place_ = from;
  peeked_.reset();
  has_peeked_ = false;
  order_.reset();
  if (!data_.tensors) return;
  const int64_t left = std::max<int64_t>(rows() - from.rows, 0);
  count_ = from.batches + left / batch_size_ + (left % batch_size_ != 0 ? 1 : 0);
  if (!seed_) return;
  const Tensor order = ops::to(shuffled(rows(), derive(*seed_, epoch)), data_.tensors->x.device(), nullptr);
  order_ = {order, ops::to(order, data_.tensors->y.device(), nullptr)};
}

void Batches::require_resumable(int64_t had) {
  if (place_.batches == 0) return;
  constexpr const char* kCure = "give it the data that it had, or fit without resume";
  if (!data_.tensors) {
    // With no batch left, the run may have stopped just after the last.
    if (peek() || data_.batch(epoch_, place_.batches - 1)) return;
    fail(Status::kInvalidArgument, "the run stopped after {} batches of epoch {}, but the {} data has fewer; {}",
         place_.batches, epoch_, name_, kCure);
  }
  // More rows have another shuffle, in which some would come twice and others never.
  if (rows() < std::max(had, place_.rows) || (seed_ && had > 0 && rows() != had)) {
    fail(Status::kInvalidArgument, "the run stopped after {} rows{} in epoch {}, but the {} data has {} rows; {}",
         place_.rows, had > 0 ? format(" of {}", had) : "", epoch_, name_, rows(), kCure);
  }
}

std::optional<Batch> Batches::fetch() {
  if (data_.tensors) {
    if (place_.rows >= rows()) return std::nullopt;
    return Batch{*data_.tensors, order_, place_.rows, std::min(batch_size_, rows() - place_.rows)};
  }
  const std::optional<Examples> examples = data_.batch(epoch_, place_.batches);
  if (!examples && place_.rows == 0) {
    fail(Status::kInvalidArgument, "the {} data has no batches for epoch {}; it must start again for each epoch", name_,
         epoch_);
  }
  if (!examples) return std::nullopt;
  check(*examples);
  return Batch{*examples, std::nullopt, 0, examples->x.shape()[0]};
}

const std::optional<Batch>& Batches::peek() {
  if (!has_peeked_) peeked_ = fetch();
  has_peeked_ = true;
  return peeked_;
}

std::optional<Batch> Batches::next() {
  if (!peek()) return std::nullopt;
  ++place_.batches;
  place_.rows += peeked_->rows;
  has_peeked_ = false;
  return std::exchange(peeked_, std::nullopt);
}

}  // namespace devmat::nn
