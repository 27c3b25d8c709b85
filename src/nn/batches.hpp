#pragma once

#include <functional>
#include <optional>

#include "core/tensor.hpp"

namespace devmat::nn {

// Rows of inputs and targets.
struct Examples {
  Tensor x;
  Tensor y;
};

// Tensors, or else a callback that gives a batch of an epoch, and nothing after the last.
struct Data {
  std::optional<Examples> tensors;
  std::function<std::optional<Examples>(int32_t epoch, int64_t index)> batch;
};

// Rows [first, first + rows) of the examples or, if there is an order, those that it lists at these places. Nothing
// has been copied yet, since each device takes only its share.
struct Batch {
  Examples examples;
  std::optional<Examples> order;  // the same indices, on x's device and on y's
  int64_t first;
  int64_t rows;
};

// How far an epoch has got.
struct Place {
  int64_t batches = 0;
  int64_t rows = 0;
};

// Cuts data into batches, one epoch at a time.
class Batches {
 public:
  // `name` is for messages. Without a seed, tensors keep their order.
  Batches(const Data& data, const char* name, int64_t batch_size, std::optional<uint64_t> seed);

  void begin(int32_t epoch, Place from);
  // Refuses data that cannot finish the epoch that was just begun. `had` is the rows that its first part came from, or
  // 0.
  void require_resumable(int64_t had);
  // Nothing once the epoch has ended.
  std::optional<Batch> next();
  // What next() will give.
  const std::optional<Batch>& peek();

  // In this epoch; 0 if that is not known.
  int64_t count() const noexcept { return count_; }
  // Of tensors; 0 for a callback.
  int64_t rows() const noexcept { return data_.tensors ? data_.tensors->x.shape()[0] : 0; }

 private:
  std::optional<Batch> fetch();
  void check(const Examples& examples) const;

  const Data& data_;
  const char* name_;
  int64_t batch_size_;
  std::optional<uint64_t> seed_;

  int32_t epoch_ = 0;
  Place place_;
  int64_t count_ = 0;
  std::optional<Examples> order_;
  std::optional<Batch> peeked_;
  bool has_peeked_ = false;
};

}  // namespace devmat::nn
