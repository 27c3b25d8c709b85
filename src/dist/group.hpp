#pragma once

#include "dist/connect.hpp"

namespace devmat::dist {

struct GroupOptions {
  static constexpr double kDefaultTimeout = 300;

  Communicator communicator{};  // by default, this process alone
  double timeout = kDefaultTimeout;
  bool try_library = true;
};

// The local devices of one or more processes. Each device is a rank; they are numbered process by process.
// include/devmat/group.h says how calls behave and fail.
class Group final : public RefCounted {
 public:
  // Distinct GPUs, or the CPU alone. Waits for the other processes.
  explicit Group(std::vector<Device> devices, const GroupOptions& options = {});

  const std::vector<Device>& devices() const noexcept { return devices_; }
  // That of devices()[0]; the other local devices follow.
  int32_t rank() const noexcept { return connection_.ranks.first; }
  // The number of devices in all processes.
  int32_t size() const noexcept { return connection_.ranks.size; }
  const char* transport() const noexcept { return connection_.collective->name(); }

  // In place, on one tensor for each of devices(), all of one shape and dtype. `streams` is empty, or has one for each
  // device, where null is its default stream. Contiguous float32, float64, int32 and int64 need no working copy.
  void all_reduce(std::span<const Tensor> tensors, std::span<Stream* const> streams = {});
  void broadcast(std::span<const Tensor> tensors, int32_t root, std::span<Stream* const> streams = {});

  // Every process's values, in order, with no work on any device. All pass the same number.
  std::vector<int64_t> gather(std::span<const int64_t> own);

  // For a rank that has failed and will not make its next call: frees its GPUs of what waits for other ranks, and
  // refuses all later calls.
  void abort() noexcept;

 private:
  ~Group() override;

  std::vector<Share> check(std::span<const Tensor> tensors, std::span<Stream* const> streams, int32_t root) const;

  const std::vector<Device> devices_;
  const uint32_t generation_ = os::fork_generation();
  const Communicator communicator_;
  Link link_;
  Connection connection_;
  std::atomic<bool> busy_{false};
};

}  // namespace devmat::dist
