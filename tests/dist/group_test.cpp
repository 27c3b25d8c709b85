// Making and ending groups, and what a communicator's callbacks can rely on.
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <optional>
#include <thread>

#include "dist/processes.hpp"

namespace devmat::test {
namespace {

using testing::Each;

TEST(Group, BadDevicesAndOptionsAreRefused) {
  constexpr devmat_status kInvalid = DEVMAT_ERROR_INVALID_ARGUMENT;
  const std::vector<Device> one = {cpu()};
  EXPECT_FAILS(Group(std::vector<Device>()), kInvalid, "needs a device");
  EXPECT_FAILS(Group({gpu(0), gpu(0)}), kInvalid, "gpu:0 twice");
  EXPECT_FAILS(Group({gpu(0), cpu()}), kInvalid, "the CPU alone");
  EXPECT_FAILS(Group({gpu(99)}), DEVMAT_ERROR_NO_DEVICE, "gpu:99");
  EXPECT_FAILS(Group(one, {.timeout = -1}), kInvalid, "timeout is -1");
  EXPECT_FAILS(Group(one, {.timeout = NAN}), kInvalid, "timeout is nan");
  EXPECT_FAILS(Group(one, {.flags = 8}), kInvalid, "0x8");
  EXPECT_EQ(Group(one, {.timeout = INFINITY}).size(), 1);

  const devmat_device device = devmat_cpu();
  devmat_group_options options{};
  devmat_group* group = nullptr;
  EXPECT_STATUS(devmat_group_create(&device, 1, &options, &group), kInvalid, "struct_size is 0");
  EXPECT_STATUS(devmat_group_create(&device, -1, nullptr, &group), kInvalid, "count is -1");
  EXPECT_STATUS(devmat_group_create(nullptr, 1, nullptr, &group), kInvalid, "devices is NULL");
  EXPECT_STATUS(devmat_group_create(&device, 1, nullptr, nullptr), kInvalid, "out is NULL");
  EXPECT_STATUS(devmat_group_all_reduce(nullptr, nullptr, 0, nullptr), kInvalid, "group is NULL");
  EXPECT_EQ(devmat_group_size(nullptr), 0);
  EXPECT_EQ(devmat_group_device(Group(one).handle(), 1), DEVMAT_DEVICE_INVALID);
  devmat_group_abort(nullptr);
  devmat_group_release(nullptr);
}

TEST(Group, ABadCommunicatorIsRefusedAndNotReleased) {
  run_processes(1, [](FakeProcess& process) {
    process.communicator.rank = 1;
    EXPECT_FAILS(process.join({cpu()}), DEVMAT_ERROR_INVALID_ARGUMENT, "rank 1 and size 1");
    process.communicator.size = INT32_MAX;
    EXPECT_FAILS(process.join({cpu()}), DEVMAT_ERROR_INVALID_ARGUMENT, "size 2147483647", "at most 1048576");
    process.communicator.size = 2;
    process.communicator.start_broadcast = nullptr;
    EXPECT_FAILS(process.join({cpu()}), DEVMAT_ERROR_INVALID_ARGUMENT, "start_broadcast is NULL");
    process.communicator.struct_size = 8;
    EXPECT_FAILS(process.join({cpu()}), DEVMAT_ERROR_INVALID_ARGUMENT, "struct_size is 8");
    EXPECT_EQ(process.releases, 0);
  });
}

TEST(Group, AProcessThatNeverJoinsGivesAStatus) {
  run_processes(2, [](FakeProcess& process) {
    if (process.rank == 1) return;
    EXPECT_FAILS(process.join({cpu()}, 0.02), DEVMAT_ERROR_COMMUNICATION, "process 0 of 2 timed out after 0.02 s");
    EXPECT_EQ(process.releases, 0);
    memset(process.data, 0, 8);  // a late process would write here; the sanitizers see whether it still can
  });
}

TEST(Group, CallbacksMayBlockInsteadOfBeingPolled) {
  // It answers as if a second process held the same values.
  static constexpr auto start_sum = [](void* context, void* data, int32_t count, devmat_dtype dtype) {
    const auto& process = *static_cast<FakeProcess*>(context);
    EXPECT_EQ(process.communicator.poll, nullptr);
    if (dtype == DEVMAT_INT64) memcpy(static_cast<int64_t*>(data) + count / 2, data, count / 2 * sizeof(int64_t));
    for (int32_t i = 0; dtype == DEVMAT_FLOAT32 && i < count; ++i) static_cast<float*>(data)[i] *= 2;
    return 0;
  };
  run_processes(1, [](FakeProcess& process) {
    process.communicator.size = 2;
    process.communicator.start_sum = start_sum;
    process.communicator.poll = nullptr;
    const Group group = process.join({cpu()});
    const std::vector<Tensor> tensors = on_each(group, 3);
    group.all_reduce(tensors);
    EXPECT_THAT(values_of(tensors[0]), Each(6));
  });
}

TEST(Group, ACallbacksFailureIsReportedAndFinal) {
  run_processes(2, [](FakeProcess& process) {
    const Group group = process.join({cpu()});
    process.poll_result = 42;
    EXPECT_FAILS(group.all_reduce(on_each(group, 1)), DEVMAT_ERROR_COMMUNICATION, "poll gave 42", "the cable is out");
    process.poll_result = 0;
    const int exchanges = process.exchanges;
    EXPECT_FAILS(group.all_reduce(on_each(group, 1)), DEVMAT_ERROR_COMMUNICATION, "has failed");
    EXPECT_EQ(process.exchanges, exchanges);
  });
}

TEST(Group, DifferentCallsAreReportedByEveryProcessAndChangeNothing) {
  run_processes(3, [](FakeProcess& process) {
    const Group group = process.join({cpu()});
    const std::vector<Tensor> tensors = on_each(group, 1 + process.rank);
    EXPECT_FAILS(process.rank == 2 ? group.broadcast(tensors, 1) : group.all_reduce(tensors),
                 DEVMAT_ERROR_COMMUNICATION, "sums 4 values as float32", "process 2 broadcasts 16 bytes from rank 1");
    EXPECT_THAT(values_of(tensors[0]), Each(1 + process.rank));
  });
}

TEST(Group, AnOverlappingCallIsRefusedButAnAbortEndsTheWait) {
  run_processes(2, [](FakeProcess& process) {
    const Group group = process.join({cpu()}, INFINITY);
    if (process.rank == 1) return;
    // Whichever call comes second is refused, and then frees the first.
    devmat_status statuses[2] = {};
    const auto call = [&](devmat_status& status) {
      const Tensor x = ones({4}, DType::float32, cpu());
      devmat_tensor* handle = x.handle();
      status = devmat_group_all_reduce(group.handle(), &handle, 1, nullptr);
      group.abort();
    };
    std::thread other(call, std::ref(statuses[0]));
    call(statuses[1]);
    other.join();
    EXPECT_THAT(statuses, testing::UnorderedElementsAre(DEVMAT_ERROR_STATE, DEVMAT_ERROR_COMMUNICATION));
  });
}

TEST(Group, AForkedChildCanOnlyReleaseIt) {
  std::optional<Group> group(try_all_gpus());
  const std::vector<Tensor> tensors = on_each(*group, 1);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    const bool refused = fails([&] { group->all_reduce(tensors); }, DEVMAT_ERROR_STATE, {"forked"});
    group.reset();
    _exit(refused ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  group->all_reduce(tensors);
  EXPECT_THAT(values_of(tensors[0]), Each(group->size()));
}

}  // namespace
}  // namespace devmat::test
