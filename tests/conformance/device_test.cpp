#include <cstdlib>
#include <regex>
#include <thread>

#include "support/support.hpp"

namespace devmat::test {
namespace {

// On Windows, GoogleTest's own patterns have no classes or alternatives.
MATCHER_P(FitsPattern, pattern, "") { return std::regex_match(arg, std::regex(pattern)); }

// Otherwise a run that was meant for GPUs would pass on the CPU alone.
TEST(Devices, TheExpectedGpusArePresent) {
  const char* expected = std::getenv("DEVMAT_TEST_EXPECT_GPUS");
  if (expected == nullptr) GTEST_SKIP() << "DEVMAT_TEST_EXPECT_GPUS is not set";
  EXPECT_EQ(std::to_string(all_devices().size() - 1), expected) << gpu_diagnosis();
}

TEST(Devices, EverySpellingIsRead) {
  for (const char* text : {"cpu", "CPU", "cpu:0", "cpu(0)", "cpu:3", "/CPU:0", "/device:CPU:0"}) {
    EXPECT_EQ(Device(text), cpu()) << text;
  }
  for (const char* text : {"gpu", "cuda", "CUDA:0"}) EXPECT_EQ(Device(text), gpu(0)) << text;
  for (const char* text : {"gpu:1", "gpu(1)", "/GPU:1", "/device:GPU:1", "cuda:1", "Gpu:01",
                           "/job:localhost/replica:0/task:0/device:GPU:1"}) {
    EXPECT_EQ(Device(text), gpu(1)) << text;
  }
  EXPECT_EQ(Device("gpu:2147483647").index(), INT32_MAX);
}

TEST(Devices, BadTextIsRefusedAndQuoted) {
  for (const std::string text :
       {"gpu:4294967297", "gpu:2147483648", "cuda:-1", "cuda:-0", "cuda:1x", "cuda:", "", "gpu(1", "gpu()", "gpu)",
        "gpu: 1", "gpu:+1", " cpu", "tpu:0", "cpu:-1", "gpu1", "/"}) {
    EXPECT_FAILS(Device(text), DEVMAT_ERROR_INVALID_ARGUMENT, '"' + text + '"', "gpu:N");
  }
  EXPECT_FAILS(Device("\x1b[2J\xff"), DEVMAT_ERROR_INVALID_ARGUMENT, R"("\x1b[2J\xff")");
}

TEST(Devices, NamesAreWrittenOneWay) {
  EXPECT_EQ(cpu().str(), "cpu");
  EXPECT_EQ(gpu(12).str(), "gpu:12");
  EXPECT_EQ(cpu().index(), -1);
}

TEST(Devices, AnInvalidDeviceIsRefused) {
  EXPECT_EQ(devmat_gpu(-1), DEVMAT_DEVICE_INVALID);
  for (const devmat_device value : {0U, 2U, 12345U}) {
    const Device invalid(value);
    EXPECT_FAILS(invalid.str(), DEVMAT_ERROR_INVALID_ARGUMENT, std::to_string(value) + " is not a device");
    EXPECT_FAILS(zeros({1}, DType::float32, invalid), DEVMAT_ERROR_INVALID_ARGUMENT, "not a device");
    EXPECT_FAILS(set_default_device(invalid), DEVMAT_ERROR_INVALID_ARGUMENT, "not a device");
  }
}

TEST(Devices, TryGpuFallsBackToTheCpu) {
  EXPECT_EQ(try_gpu(100), cpu());
  EXPECT_EQ(try_gpu(-1), cpu());
  EXPECT_EQ(try_gpu(0), num_gpus() > 0 ? gpu(0) : cpu());
}

TEST(Devices, TryAllGpusCountsMoreThanFit) {
  int32_t count = -1;
  ASSERT_EQ(devmat_try_all_gpus(nullptr, 0, &count), DEVMAT_OK);
  EXPECT_EQ(count, std::max(num_gpus(), 1));
  devmat_device room[2] = {};
  ASSERT_EQ(devmat_try_all_gpus(room, 1, &count), DEVMAT_OK);
  EXPECT_EQ(count, std::max(num_gpus(), 1));
  EXPECT_THAT(room, testing::ElementsAre(try_gpu(0).handle(), 0));
  EXPECT_STATUS(devmat_try_all_gpus(nullptr, 1, &count), DEVMAT_ERROR_INVALID_ARGUMENT, "devices is NULL");
  EXPECT_STATUS(devmat_try_all_gpus(room, -1, &count), DEVMAT_ERROR_INVALID_ARGUMENT, "capacity is -1");
}

TEST(Devices, AMissingGpuIsAnErrorThatCountsThem) {
  const std::string count = "has " + std::to_string(num_gpus()) + " ";
  EXPECT_FAILS(zeros({1}, DType::float32, gpu(100)), DEVMAT_ERROR_NO_DEVICE, "gpu:100", count);
  EXPECT_FAILS(set_default_device(gpu(100)), DEVMAT_ERROR_NO_DEVICE, "gpu:100", count);
  EXPECT_EQ(default_device(), cpu());
}

TEST(Devices, TheBestDeviceHasRoom) {
  EXPECT_EQ(best_device(SIZE_MAX), cpu());
  EXPECT_EQ(best_device(1).is_gpu(), num_gpus() > 0);
}

TEST(Devices, AScopeBelongsToItsThreadAndNests) {
  {
    const DeviceScope outer(gpu(3));
    {
      const DeviceScope inner(cpu());
      EXPECT_EQ(ones({1}).device(), cpu());
    }
    EXPECT_EQ(default_device(), gpu(3));
    std::thread([] { EXPECT_EQ(default_device(), cpu()); }).join();
  }
  EXPECT_EQ(default_device(), cpu());
}

TEST(Devices, TheThreadCountCanBeSetAndRestored) {
  const int64_t usual = cpu().get_int("threads");
  set_num_threads(3);
  EXPECT_EQ(cpu().get_int("threads"), 3);
  EXPECT_FAILS(set_num_threads(-1), DEVMAT_ERROR_INVALID_ARGUMENT, "-1");
  set_num_threads(0);
  EXPECT_EQ(cpu().get_int("threads"), usual);
}

TEST(Errors, AMessageBelongsToItsThreadAndOutlivesSuccess) {
  devmat_device device = 1;
  EXPECT_EQ(devmat_device_parse("first", &device), DEVMAT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(device, DEVMAT_DEVICE_INVALID);
  const char* message = devmat_last_error();
  std::thread([] {
    EXPECT_STREQ(devmat_last_error(), "");
    EXPECT_FAILS(Device("second"), DEVMAT_ERROR_INVALID_ARGUMENT, "second");
  }).join();
  EXPECT_EQ(devmat_device_parse("cpu", &device), DEVMAT_OK);
  EXPECT_THAT(message, testing::StartsWith("device_parse: \"first\""));
}

TEST(Errors, CodesHaveNames) {
  EXPECT_STREQ(devmat_status_name(DEVMAT_OK), "DEVMAT_OK");
  EXPECT_STREQ(devmat_status_name(DEVMAT_ERROR_OUT_OF_MEMORY), "DEVMAT_ERROR_OUT_OF_MEMORY");
  EXPECT_STREQ(devmat_status_name(-5), "unknown");
  EXPECT_STREQ(devmat_dtype_name(DEVMAT_BFLOAT16), "bfloat16");
  EXPECT_STREQ(devmat_dtype_name(0), "unknown");
  EXPECT_EQ(devmat_dtype_size(99), 0U);
}

DEVMAT_SUITE(Properties);

TEST_P(Properties, DescribeTheDevice) {
  EXPECT_NE(device().get_text("name"), "");
  const int64_t total = device().get_int("total_memory");
  EXPECT_EQ(device().get_text("total_memory"), std::to_string(total));
  EXPECT_GT(device().get_int("free_memory"), 0);
  EXPECT_LE(device().get_int("free_memory"), total);
  if (device().get_text("platform") == "vulkan") {
    EXPECT_THAT(device().get_text("vulkan_version"), testing::MatchesRegex("1\\.[2-9]"));
  } else if (device().is_gpu()) {
    EXPECT_THAT(device().get_text("compute_capability"), FitsPattern("[0-9]+\\.[0-9]"));
    EXPECT_THAT(device().get_text("uuid"), FitsPattern("GPU-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
    EXPECT_THAT(device().get_text("bus_id"), testing::HasSubstr(":"));
  } else {
    EXPECT_THAT(device().get_text("instruction_set"), FitsPattern("portable|neon|avx.*"));
  }
}

TEST_P(Properties, ABadKeyIsNamed) {
  EXPECT_FAILS(device().get_int("colour"), DEVMAT_ERROR_UNSUPPORTED, "\"colour\"", device().str());
  EXPECT_FAILS(device().get_int("name"), DEVMAT_ERROR_INVALID_ARGUMENT, "devmat_device_get_text");
  EXPECT_FAILS(device().get_text(nullptr), DEVMAT_ERROR_INVALID_ARGUMENT, "key is NULL");
}

TEST_P(Properties, TheDefaultDeviceHoldsForTheProcess) {
  set_default_device(device());
  std::thread([] { EXPECT_EQ(ones({1}).device(), device()); }).join();
  set_default_device(cpu());
}

}  // namespace
}  // namespace devmat::test
