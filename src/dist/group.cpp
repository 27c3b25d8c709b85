#include "dist/group.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/elementwise.hpp"
#include "runtime/streams.hpp"

namespace devmat::dist {
namespace {

constexpr int32_t kNoRoot = -1;

std::vector<Device> checked(std::vector<Device> devices, const GroupOptions& options) {
  if (devices.empty()) fail(Status::kInvalidArgument, "a group needs a device; devmat_try_all_gpus() gives a list");
  for (auto device = devices.begin(); device != devices.end(); ++device) {
    if (std::find(devices.begin(), device, *device) != device) {
      fail(Status::kInvalidArgument, "devices has {} twice; a device can be one rank only", *device);
    }
    if (device->is_cpu() && devices.size() > 1) {
      fail(Status::kInvalidArgument, "devices has the CPU among {} devices; pass GPUs, or the CPU alone",
           devices.size());
    }
  }
  if (!(options.timeout > 0)) {
    fail(Status::kInvalidArgument, "timeout is {}; give seconds above 0, or 0 for the default", options.timeout);
  }
  return devices;
}

// Calls from two threads would reach the ranks in no agreed order. A lock would hide that until it corrupts data.
class Entry {
 public:
  explicit Entry(std::atomic<bool>& busy) : busy_(busy) {
    if (busy.exchange(true, std::memory_order_acquire)) {
      fail(Status::kState, "another call on this group is under way; make one at a time, or give each thread a group");
    }
  }
  ~Entry() { busy_.store(false, std::memory_order_release); }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;

 private:
  std::atomic<bool>& busy_;
};

// To a size that Collective::all_reduce() takes. Half types must accumulate in float32 in any case.
DType widened(DType dtype) {
  if (item_size(dtype) >= 4) return dtype;
  return is_float(dtype) ? DType::kFloat32 : DType::kInt32;
}

// Unsigned sums have the same bits as signed ones.
DType summed_as(DType dtype) {
  if (is_float(dtype)) return dtype;
  return item_size(dtype) == 4 ? DType::kInt32 : DType::kInt64;
}

// Runs `collective` on the shares as flat arrays of `seen_as`, through contiguous copies of dtype `held_as` if they are
// not that already. The share at index `source` is only read.
template <class Run>
void run_flat(std::span<const Share> shares, DType held_as, DType seen_as, int64_t source, Run&& collective) {
  std::vector<Tensor> held;
  std::vector<Share> flat;
  for (const auto& [tensor, stream] : shares) {
    const Tensor& dense = held.emplace_back(tensor.dtype() == held_as ? ops::contiguous(tensor, stream)
                                                                      : ops::cast(tensor, held_as, stream));
    flat.push_back(
        {Tensor(Ref(&dense.buffer()), dense.data(), seen_as, {dense.bytes() / item_size(seen_as)}, {1}), stream});
  }
  collective(flat);
  for (int64_t i = 0; i < std::ssize(shares); ++i) {
    const auto& [tensor, stream] = shares[i];
    if (i == source) continue;
    if (tensor.dtype() == held_as) {
      ops::copy(tensor, held[i], stream);  // nothing, if they are one
    } else {
      ops::cast(held[i], tensor.dtype(), stream, &tensor);
    }
  }
}

}  // namespace

Group::Group(std::vector<Device> devices, const GroupOptions& options)
    : devices_(checked(std::move(devices), options)),
      communicator_(options.communicator),
      link_(communicator_, options.timeout),
      connection_(connect(devices_, link_, options.timeout, options.try_library)) {}

Group::~Group() {
  if (generation_ != os::fork_generation()) {
    // NOLINTNEXTLINE(bugprone-unused-return-value): its threads and connections are the parent's
    static_cast<void>(connection_.collective.release());
    return;
  }
  connection_.collective.reset();
  if (communicator_.release != nullptr) communicator_.release(communicator_.context);
}

void Group::abort() noexcept {
  link_.cut();
  if (generation_ == os::fork_generation()) connection_.collective->abort();
}

std::vector<Share> Group::check(std::span<const Tensor> tensors, std::span<Stream* const> streams, int32_t root) const {
  if (generation_ != os::fork_generation()) {
    fail(Status::kState, "the group was made before this process was forked; make a new one here");
  }
  link_.require_whole();
  if (tensors.size() != devices_.size() || (!streams.empty() && streams.size() != devices_.size())) {
    fail(Status::kInvalidArgument,
         "the group has {} device(s) here, but got {} tensor(s) and {} stream(s); pass one for each", devices_.size(),
         tensors.size(), streams.size());
  }
  std::vector<Share> shares;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const Tensor& tensor = tensors[i];
    const std::string name = format("tensors[{}]", i);
    if (tensor.device() != devices_[i]) {
      fail(Status::kDeviceMismatch, "{} is on {} but the group's device {} is {}; move it with devmat_tensor_to()",
           name, tensor.device(), i, devices_[i]);
    }
    ops::require_same_dtype(tensors[0], "tensors[0]", tensor, name.c_str());
    ops::require_shape(tensor, name.c_str(), tensors[0].shape());
    if (rank() + static_cast<int32_t>(i) != root) ops::require_writable(tensor, name.c_str());
    Stream& stream = runtime::stream_for(devices_[i], streams.empty() ? nullptr : streams[i]);
    stream.refuse_if_recording("a collective");
    shares.push_back({tensor, &stream});
  }
  return shares;
}

std::vector<int64_t> Group::gather(std::span<const int64_t> own) {
  const Entry entry(busy_);
  return link_.gather(own);
}

void Group::all_reduce(std::span<const Tensor> tensors, std::span<Stream* const> streams) {
  const std::vector<Share> shares = check(tensors, streams, kNoRoot);
  const DType dtype = tensors[0].dtype();
  if (dtype == DType::kBool) fail(Status::kDType, "bool has no sum; convert the tensors with devmat_tensor_cast()");
  if (size() == 1 || tensors[0].size() == 0) return;
  const Entry entry(busy_);
  run_flat(shares, widened(dtype), summed_as(widened(dtype)), kNoRoot,
           [&](std::span<const Share> flat) { connection_.collective->all_reduce(flat); });
}

void Group::broadcast(std::span<const Tensor> tensors, int32_t root, std::span<Stream* const> streams) {
  if (root < 0 || root >= size()) fail(Status::kIndex, "root is {}, but the group has ranks 0 to {}", root, size() - 1);
  const std::vector<Share> shares = check(tensors, streams, root);
  if (size() == 1 || tensors[0].size() == 0) return;
  const Entry entry(busy_);
  run_flat(shares, tensors[0].dtype(), DType::kUInt8, root - rank(),
           [&](std::span<const Share> flat) { connection_.collective->broadcast(flat, root); });
}

}  // namespace devmat::dist
