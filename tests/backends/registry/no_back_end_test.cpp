#include <gmock/gmock.h>

#include "core/error.hpp"
#include "runtime/registry.hpp"

namespace devmat::runtime_on_a_mac {
int32_t num_gpus() noexcept;
std::string gpu_diagnosis();
}  // namespace devmat::runtime_on_a_mac

namespace devmat {
namespace {

using testing::HasSubstr;

#ifndef __APPLE__
TEST(NoBackEnd, TheDiagnosisSaysHowToBuildOne) {
  EXPECT_EQ(runtime::num_gpus(), 0);
  EXPECT_TRUE(runtime::try_gpu(0).is_cpu());
  EXPECT_THAT(runtime::gpu_diagnosis(), HasSubstr("-DDEVMAT_CUDA=ON"));
  EXPECT_THAT([] { runtime::backend(Device::gpu(0)); }, testing::ThrowsMessage<Error>(HasSubstr("for the CPU only")));
}
#endif

TEST(NoBackEnd, AMacIsToldThatThereIsNone) {
  EXPECT_EQ(runtime_on_a_mac::num_gpus(), 0);
  EXPECT_THAT(runtime_on_a_mac::gpu_diagnosis(), HasSubstr("This is a Mac"));
}

}  // namespace
}  // namespace devmat
