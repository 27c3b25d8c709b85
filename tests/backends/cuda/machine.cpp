#include "backends/cuda/machine.hpp"

#include <spawn.h>
#include <unistd.h>

#include <cstdlib>
#include <map>

namespace devmat::test {
namespace {

bool is_ours(const std::string& entry) {
  return entry.starts_with("CUDA_") || entry.starts_with("DEVMAT_") || entry.starts_with("LD_");
}

std::vector<std::string> environment_for(const std::vector<std::string>& settings, int body_number) {
  std::map<std::string, std::string> entries;
  const auto put = [&](const std::string& entry) { entries[entry.substr(0, entry.find('='))] = entry; };
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (text.starts_with("LD_PRELOAD=")) put(text);  // a sanitizer
    if (!is_ours(text) && !text.starts_with("GTEST_") && !text.starts_with("NVIDIA_")) put(text);
  }
  const char* path = getenv("LD_LIBRARY_PATH");
  put("LD_LIBRARY_PATH=" CUDA_DOUBLE_FOLDER + (path != nullptr ? ":" + std::string(path) : ""));
  put("DEVMAT_TEST_BODY=" + std::to_string(body_number));
  for (const std::string& setting : settings) {
    put(is_ours(setting) ? setting : "DEVMAT_DOUBLE_" + setting);
    if (setting.starts_with("HIDE=")) put("LD_AUDIT=" CUDA_DOUBLE_FOLDER "/libcuda_double_hide.so");
  }
  std::vector<std::string> result;
  result.reserve(entries.size());
  for (const auto& [name, entry] : entries) result.push_back(entry);
  return result;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

}  // namespace

void on_machine(const std::vector<std::string>& settings, const std::function<void()>& body,
                const std::string& program) {
  const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
  static std::map<const testing::TestInfo*, int> bodies_seen;
  const int number = bodies_seen[test]++;
  if (const char* chosen = getenv("DEVMAT_TEST_BODY")) {
    if (chosen == std::to_string(number)) exit(run_as_child(body));
    return;
  }
  const std::string filter = std::string("--gtest_filter=") + test->test_suite_name() + "." + test->name();
  std::vector<std::string> arguments = {"cuda_test", filter, "--gtest_brief=1"};
  std::vector<std::string> environment = environment_for(settings, number);
  pid_t child = 0;
  fflush(stdout);
  ASSERT_EQ(posix_spawn(&child, program.c_str(), nullptr, nullptr, pointers_to(arguments).data(),
                        pointers_to(environment).data()),
            0);
  EXPECT_EQ(status_of(child), 0) << "with " << testing::PrintToString(settings);
}

bool has_nvml() { return access(CUDA_DOUBLE_FOLDER "/libnvidia-ml.so.1", F_OK) == 0; }

void* driver_symbol(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return dlsym(library, name);
}

CUcontext push_primary_context(int device) {
  CUcontext context = nullptr;
  EXPECT_CU(cuInit, 0);
  EXPECT_CU(cuDevicePrimaryCtxRetain, &context, device);
  EXPECT_CU(cuCtxPushCurrent_v2, context);
  return context;
}

}  // namespace devmat::test

// GoogleTest's own main would print a line in every child.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const int result = RUN_ALL_TESTS();
  return getenv("DEVMAT_TEST_BODY") != nullptr ? 1 : result;  // a child that gets here has not found its body
}
