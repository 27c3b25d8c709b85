// libnccl: non-blocking communicators, and groups of calls.
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <utility>

#include "core/capture.hpp"
#include "core/entry.hpp"
#include "nccl/rank.hpp"

using namespace cuda_double;
using namespace cuda_double::nccl;

namespace {

auto& handles() {
  static auto* const instance = new Handles<ncclComm_t, Rank, ncclInvalidArgument>("nccl_comm");
  return *instance;
}

struct Step {
  std::shared_ptr<Rank> rank;
  bool creates;
  std::function<void()> start;
};

// The calls since a thread's outermost ncclGroupStart.
struct Group {
  int depth = 0;
  bool failed = false;
  std::vector<Step> steps;
};

std::map<uint64_t, Group>& open_groups() {
  static auto* const groups = new std::map<uint64_t, Group>();
  return *groups;
}

Group* open_group() {
  const auto found = open_groups().find(this_thread());
  return found != open_groups().end() ? &found->second : nullptr;
}

template <class Body>
ncclResult_t nccl_call(const char* name, Body&& body, Fails fails = Fails::kBefore) {
  return enter<ncclSystemError, ncclUnhandledCudaError>(name, fails, body);
}

// A call that a group can hold. If it fails, so does the whole group.
template <class Body>
ncclResult_t step_call(const char* name, Body&& body) {
  const ncclResult_t result = nccl_call(name, body);
  const Lock lock(name);
  if (Group* group = open_group()) group->failed |= result != ncclSuccess;
  return result;
}

// As cudaSetDevice does, which NCCL calls.
void set_device(Context& context) {
  if (top_context() != nullptr) pop_context();
  push_context(context);
}

ncclResult_t submit(Step step) {
  Group* group = open_group();
  if (group == nullptr) {
    require(!step.rank->has_sibling(), ncclInvalidUsage, "one thread drives several ranks outside a group");
    set_device(step.rank->context());
    step.start();
    return ncclInProgress;
  }
  require(group->steps.empty() || group->steps[0].creates == step.creates, ncclInvalidUsage,
          "a group both creates communicators and uses them");
  step.rank->grouping_thread = this_thread();
  group->steps.push_back(std::move(step));
  return ncclSuccess;
}

ncclResult_t collective(ncclComm_t comm, int root, const void* from, void* to, size_t count, ncclDataType_t type,
                        cudaStream_t handle) {
  check_running();
  const std::shared_ptr<Rank> rank = handles().at(comm);
  rank->require_usable();
  Context& context = rank->context();
  context.check_health();
  require(root < rank->size(), ncclInvalidArgument, "the root is not a rank");
  require(handle != CU_STREAM_PER_THREAD, ncclInvalidUsage, "a non-blocking communicator launches from another thread");
  Stream& stream = stream_of(handle);
  require(&stream.context == &context && !stream.capture, ncclInvalidUsage,
          "the stream is of another device, or is being captured");
  const size_t bytes = count * size_of(type);
  require(address_of(from) % size_of(type) == 0 && address_of(to) % size_of(type) == 0, ncclInvalidArgument,
          "a buffer is not aligned for its type");
  const Call call{root,
                  type,
                  count,
                  device_range(context, address_of(from), bytes, "sendbuff"),
                  device_range(context, address_of(to), bytes, "recvbuff"),
                  stream.shared_from_this()};
  return submit({rank, false, [rank, call] { rank->start(call); }});
}

ncclResult_t end(const char* name, ncclComm_t comm, void (Rank::*how)()) {
  const auto body = [&] {
    Rank& rank = *handles().at(comm);
    set_device(rank.context());
    (rank.*how)();
    handles().remove(comm);
  };
  return nccl_call(name, body, Fails::kAfter);
}

}  // namespace

ncclResult_t ncclGetVersion(int* version) {
  return nccl_call(
      __func__, [&] { *version = static_cast<int>(number_setting("NCCL_VERSION", NCCL_VERSION_CODE)); }, Fails::kNever);
}

const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclSuccess ? "no error" : "the double's error";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  return nccl_call(__func__, [&] {
    const auto now = static_cast<long long>(std::chrono::system_clock::now().time_since_epoch().count());
    *id = {};
    snprintf(id->internal, sizeof(id->internal), "nccl-%d-%lld-%zx", getpid(), now, next_handle());
  });
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int size, ncclUniqueId id, int index, ncclConfig_t* config) {
  return step_call(__func__, [&] {
    check_running();
    current_context().check_health();
    const ncclConfig_t fresh = NCCL_CONFIG_INITIALIZER;
    require(config != nullptr && config->magic == fresh.magic && config->size > offsetof(ncclConfig_t, blocking),
            ncclInvalidArgument, "the configuration is not initialized");
    require(config->blocking == 0, ncclInvalidUsage, "a blocking communicator can hang, and cannot be aborted safely");
    require(index >= 0 && index < size, ncclInvalidArgument, "the rank is out of range");
    id.internal[sizeof(id.internal) - 1] = '\0';
    require(std::string_view(id.internal).starts_with("nccl-"), ncclInvalidArgument,
            "the id is not from ncclGetUniqueId");
    const auto rank = std::make_shared<Rank>(current_context(), id.internal, index, size);
    *comm = handles().add(rank);
    return submit({rank, true, [rank] { rank->join(); }});
  });
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  return nccl_call(__func__, [&] { *state = handles().at(comm)->poll(); });
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) {
  return step_call(__func__, [&] {
    const std::shared_ptr<Rank> rank = handles().at(comm);
    rank->require_usable();
    return submit({rank, false, [rank] { rank->finalize(); }});
  });
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) { return end(__func__, comm, &Rank::destroy); }

ncclResult_t ncclCommAbort(ncclComm_t comm) { return end(__func__, comm, &Rank::abort); }

ncclResult_t ncclGroupStart() {
  return nccl_call(__func__, [] { ++open_groups()[this_thread()].depth; });
}

ncclResult_t ncclGroupEnd() {
  const auto body = [] {
    require(open_group() != nullptr, ncclInvalidUsage, "no group was started");
    if (--open_group()->depth > 0) return ncclSuccess;
    const Group group = std::move(open_groups().extract(this_thread()).mapped());
    for (const Step& step : group.steps) step.rank->grouping_thread = 0;
    if (group.failed) return ncclInternalError;
    for (const Step& step : group.steps) {
      set_device(step.rank->context());
      step.start();
    }
    return group.steps.empty() ? ncclSuccess : ncclInProgress;
  };
  return nccl_call(__func__, body, Fails::kAfter);
}

ncclResult_t ncclAllReduce(const void* from, void* to, size_t count, ncclDataType_t type, ncclRedOp_t operation,
                           ncclComm_t comm, cudaStream_t stream) {
  return step_call(__func__, [&] {
    require(operation == ncclSum, ncclInvalidArgument, "the double only sums");
    return collective(comm, Call::kSum, from, to, count, type, stream);
  });
}

ncclResult_t ncclBroadcast(const void* from, void* to, size_t count, ncclDataType_t type, int root, ncclComm_t comm,
                           cudaStream_t stream) {
  return step_call(__func__, [&] {
    require(root >= 0, ncclInvalidArgument, "the root is negative");
    return collective(comm, root, from, to, count, type, stream);
  });
}
