#include <chrono>

#include "dist/mpi/job.hpp"

namespace devmat::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(Mpi, SumsAndBroadcastsEveryDtype) {
  // Where there are GPUs enough, one process has two and the other one.
  const Group group = world_group(own_devices(2 - process()));
  if (const char* expected = getenv("DEVMAT_TEST_EXPECT_TRANSPORT")) {
    EXPECT_EQ(group.transport(), expected);
  }
  const double n = group.size();
  for (const DType dtype : kAllTypes) {
    if (dtype == DType::boolean) continue;
    std::vector<Tensor> sums;
    std::vector<Tensor> copies;
    for (const Device device : group.devices()) {
      const auto rank = static_cast<double>(group.rank() + sums.size());
      sums.push_back(make_on(device, {1, rank, 7}, {3}, dtype));
      copies.push_back(sums.back().clone());
    }
    group.all_reduce(sums);
    group.broadcast(copies, group.size() - 1);
    for (const Tensor& sum : sums) EXPECT_THAT(values_of(sum), ElementsAre(n, n * (n - 1) / 2, 7 * n)) << name(dtype);
    for (const Tensor& copy : copies) EXPECT_THAT(values_of(copy), ElementsAre(1, n - 1, 7)) << name(dtype);
  }
}

TEST(Mpi, SumsMoreThanOneChunk) {
  const Group group = world_group(own_devices());
  const Tensor x = full(1 + process(), {1'100'003}, DType::float32, group.devices()[0]);
  group.all_reduce({x});
  const std::vector<float> sums = x.to_vector<float>();
  EXPECT_EQ(std::count(sums.begin(), sums.end(), 3.0F), x.size());
}

TEST(Mpi, LeavesTheProgramsOwnCollectivesAlone) {
  const Group group = world_group({cpu()});
  const Tensor x = ones({4}, DType::float32, cpu());
  // The two processes interleave them differently, which one MPI communicator would not survive.
  int own = 10;
  MPI_Request request = MPI_REQUEST_NULL;
  if (process() == 0) group.all_reduce({x});
  MPI_Iallreduce(MPI_IN_PLACE, &own, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
  if (process() == 1) group.all_reduce({x});
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(own, 20);
  EXPECT_THAT(values_of(x), Each(2));
}

TEST(Mpi, TakesAnyCommunicatorButNull) {
  EXPECT_EQ(Group::across(devmat_mpi_group_create, MPI_COMM_SELF, {cpu()}).size(), 1);
  EXPECT_FAILS(Group::across(devmat_mpi_group_create, MPI_COMM_NULL, {cpu()}), DEVMAT_ERROR_INVALID_ARGUMENT, "size 0");
}

TEST(Mpi, DifferentSizesAreReportedByBothProcesses) {
  const Group group = world_group({cpu()});
  EXPECT_FAILS(group.all_reduce({ones({4 + process()}, DType::float32, cpu())}), DEVMAT_ERROR_COMMUNICATION,
               "process 0 sums 4 values", "process 1 sums 5 values");
}

TEST(MpiFailure, ALateRankGivesTheOtherAStatus) {
  const std::vector<Device> devices = own_devices();
  MPI_Barrier(MPI_COMM_WORLD);
  const Group group = world_group(devices, kShortTimeout);
  if (process() == 0) {
    const Tensor x = ones({4}, DType::float32, group.devices()[0]);
    const auto start = std::chrono::steady_clock::now();
    EXPECT_FAILS((group.all_reduce({x}), values_of(x)), DEVMAT_ERROR_COMMUNICATION, "timed out after 2 s");
    EXPECT_GE(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), kShortTimeout);
    EXPECT_FAILS(group.all_reduce({x}), DEVMAT_ERROR_COMMUNICATION, "has failed");
  }
  MPI_Barrier(MPI_COMM_WORLD);
  group.abort();
}

TEST(MpiFailure, ARankThatNeverJoinsGivesTheOtherAStatus) {
  // The duplicate that is given up stays queued on this communicator, so main() cannot share it.
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  if (process() == 1) return;
  EXPECT_FAILS(Group::across(devmat_mpi_group_create, comm, {cpu()}, {.timeout = 0.1}), DEVMAT_ERROR_COMMUNICATION,
               "timed out");
}

}  // namespace
}  // namespace devmat::test
