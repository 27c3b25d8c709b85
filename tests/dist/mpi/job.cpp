#include "dist/mpi/job.hpp"

namespace devmat::test {

int process() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

std::vector<Device> own_devices(int most) {
  const std::vector<Device> all = try_all_gpus();
  std::vector<Device> own;
  for (size_t i = process() % all.size(); i < all.size() && std::ssize(own) < most; i += 2) own.push_back(all[i]);
  return own;
}

}  // namespace devmat::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int failed = RUN_ALL_TESTS() != 0 || testing::UnitTest::GetInstance()->test_to_run_count() == 0;
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  fflush(stdout);
  if (testing::GTEST_FLAG(filter).starts_with("MpiFailure")) MPI_Abort(MPI_COMM_WORLD, failed);
  MPI_Finalize();
  return failed;
}
