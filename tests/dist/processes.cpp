#include "dist/processes.hpp"

#include <condition_variable>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

namespace devmat::test {

struct Request {
  void* data;
  int32_t count;
  devmat_dtype dtype;
  int32_t root;  // -1 for a sum
};

namespace {

template <class T>
void add(const Request& sum, const Request& part) {
  for (int32_t i = 0; i < sum.count; ++i) static_cast<T*>(sum.data)[i] += static_cast<const T*>(part.data)[i];
}

void carry_out(std::map<int32_t, Request>& requests) {
  const Request& source = requests[std::max(requests[0].root, 0)];
  for (const auto& [rank, part] : requests) {
    ASSERT_TRUE(part.count == source.count && part.dtype == source.dtype && part.root == source.root);
    if (source.root >= 0 || rank == 0) continue;
    switch (source.dtype) {
      case DEVMAT_FLOAT32: add<float>(source, part); break;
      case DEVMAT_FLOAT64: add<double>(source, part); break;
      case DEVMAT_INT32: add<uint32_t>(source, part); break;
      case DEVMAT_INT64: add<uint64_t>(source, part); break;
      default: FAIL() << "a communicator need not sum dtype " << source.dtype;
    }
  }
  const size_t bytes = source.count * item_size(static_cast<DType>(source.dtype));
  for (const auto& [rank, part] : requests) memmove(part.data, source.data, bytes);
}

}  // namespace

// As in MPI, an exchange writes its data whenever the last process joins it, even if another has given up by then.
class Hub {
 public:
  explicit Hub(int32_t size) : size_(size) {}

  int32_t start(FakeProcess& process, const Request& request) {
    const std::lock_guard lock(mutex_);
    ++process.exchanges;
    process.data = request.data;
    EXPECT_TRUE(requests_.emplace(process.rank, request).second) << "two exchanges at once";
    if (std::ssize(requests_) == size_) {
      carry_out(requests_);
      requests_.clear();
    }
    return 0;
  }

  bool done(const FakeProcess& process) {
    const std::lock_guard lock(mutex_);
    return !requests_.contains(process.rank);
  }

  void barrier() {
    std::unique_lock lock(mutex_);
    const int32_t goal = (arrivals_++ / size_ + 1) * size_;
    arrived_.notify_all();
    EXPECT_TRUE(arrived_.wait_for(lock, std::chrono::seconds(60), [&] { return arrivals_ >= goal; }));
  }

 private:
  const int32_t size_;
  std::mutex mutex_;
  std::map<int32_t, Request> requests_;
  std::condition_variable arrived_;
  int32_t arrivals_ = 0;
};

namespace {

FakeProcess& process_of(void* context) { return *static_cast<FakeProcess*>(context); }

int32_t start_sum(void* context, void* data, int32_t count, devmat_dtype dtype) {
  return process_of(context).hub->start(process_of(context), {data, count, dtype, -1});
}

int32_t start_broadcast(void* context, void* data, int32_t bytes, int32_t root) {
  return process_of(context).hub->start(process_of(context), {data, bytes, DEVMAT_UINT8, root});
}

int32_t poll(void* context, int32_t* done) {
  *done = process_of(context).hub->done(process_of(context));
  return process_of(context).poll_result;
}

const char* describe(void* /*context*/, int32_t /*code*/) { return "the cable is out"; }

void release(void* context) { ++process_of(context).releases; }

}  // namespace

void FakeProcess::barrier() const { hub->barrier(); }

void run_processes(int32_t count, const std::function<void(FakeProcess&)>& body) {
  Hub hub(count);
  const auto run = [&](int32_t rank) {
    FakeProcess process{
        &hub,
        rank,
        {sizeof(devmat_communicator), rank, count, &process, start_sum, start_broadcast, poll, describe, release}};
    try {
      body(process);
    } catch (const std::exception& error) {
      ADD_FAILURE() << "process " << rank << ": " << error.what();
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int32_t rank = 0; rank < count; ++rank) threads.emplace_back(run, rank);
  for (std::thread& thread : threads) thread.join();
}

std::vector<Tensor> on_each(const Group& group, double value, const Shape& shape, DType dtype) {
  std::vector<Tensor> tensors;
  for (const Device device : group.devices()) tensors.push_back(full(value, shape, dtype, device));
  return tensors;
}

}  // namespace devmat::test
