#pragma once

#include <vector>

#include "devmat/devmat.hpp"

// The work that the experiments time. The tests run the same code to check its structure.
namespace devmat::cli {

// A product of two random square matrices, into an existing result.
class Product {
 public:
  Product(int64_t size, Device device, const Stream& stream = {})
      : stream_(stream),
        a_(uniform(-1, 1, 1, {size, size}, DType::float32, device, stream)),
        b_(uniform(-1, 1, 2, {size, size}, DType::float32, device, stream)),
        c_(empty({size, size}, DType::float32, device, stream)) {}

  void queue() const { gemm(1, a_, b_, 0, c_, stream_); }
  void wait() const { c_.device().synchronize(); }
  // The same, with the operands coming from another product's device and the result going back there.
  void run_for(const Product& host) const {
    a_.copy_from(host.a_, stream_);
    b_.copy_from(host.b_, stream_);
    queue();
    host.c_.copy_from(c_, stream_);
  }
  const Tensor& result() const { return c_; }

 private:
  Stream stream_;
  Tensor a_;
  Tensor b_;
  Tensor c_;
};

// Many products, and the Frobenius norm of each, in three ways that give the same numbers.
class NormLog {
 public:
  NormLog(int64_t size, int64_t steps, Device device)
      : stream_(device),
        product_(size, device, stream_),
        log_(empty({steps}, DType::float32, device, stream_)),
        graph_(stream_, [&] { queue_steps(); }) {}

  std::vector<float> read_each() const {
    std::vector<float> norms(log_.size());
    for (float& value : norms) {
      product_.queue();
      value = static_cast<float>(reduce(DEVMAT_REDUCE_NORM, product_.result(), {}, stream_).item(stream_));
    }
    return norms;
  }

  std::vector<float> read_once() const {
    queue_steps();
    return log_.to_vector<float>(stream_);
  }

  std::vector<float> replay() const {
    graph_.replay(stream_);
    return log_.to_vector<float>(stream_);
  }

 private:
  void queue_steps() const {
    for (int64_t step = 0; step < log_.size(); ++step) {
      product_.queue();
      reduce_into(DEVMAT_REDUCE_NORM, product_.result(), {}, log_.select(0, step), stream_);
    }
  }

  Stream stream_;
  Product product_;
  Tensor log_;
  Graph graph_;
};

// One thread keeps two devices busy by queueing on both before it waits for either.
template <class BeforeWaiting>
void run_both(const Product& first, const Product& second, BeforeWaiting&& before_waiting) {
  first.queue();
  second.queue();
  before_waiting();
  first.wait();
  second.wait();
}

}  // namespace devmat::cli
