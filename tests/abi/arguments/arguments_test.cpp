// Calls every function once with valid values, and then with each bad value in each place.
#include <filesystem>
#include <fstream>
#include <set>

#include "support/support.hpp"
#include "values.hpp"

namespace devmat::test {
namespace {

// A function that returns no status refuses by giving one of the answers that mean "none".
bool was_refused(const Function& function, Bits returned) {
  if (function.result == "devmat_status") return returned != DEVMAT_OK;
  if (function.name == "device_index") return from_bits<int32_t>(returned) == -1;
  if (function.name == "try_gpu") return returned == devmat_cpu();
  if (returned == 0 || function.result != "const char*") return returned == 0;
  const std::string text = from_bits<const char*>(returned);
  return text.empty() || text == "unknown";
}

void expect_a_clean_failure(const Function& function, const Call& call, devmat_status status) {
  const std::string message = devmat_last_error();
  EXPECT_STRNE(devmat_status_name(status), "unknown");
  EXPECT_NE(status, DEVMAT_ERROR_INTERNAL) << message;
  EXPECT_THAT(message, testing::HasSubstr(": "));
  EXPECT_LT(message.size(), 8192U);
  EXPECT_EQ(message.find_first_of("\xff\x1b"), std::string::npos) << function.name << " repeats unprintable text";
  for (const Slot& result : call.results()) EXPECT_EQ(result.get(), 0U) << result.variable.name << " was not cleared";
}

// Undoes what a call may have set for the whole process.
void restore_settings() {
  set_default_device(cpu());
  set_num_threads(0);
  for (const Device device : all_devices()) {
    device.set_strict(false);
    device.set_memory_limit(0);
  }
}

int64_t live_bytes() {
  int64_t total = 0;
  for (const Device device : all_devices()) {
    devmat_device_synchronize(device.handle());  // it may report a bad index that a kernel met
    device.synchronize();
    total += device.get_int("live_bytes");
  }
  return total;
}

class Arguments : public testing::TestWithParam<Function> {
 protected:
  void try_valid_values(Device device) {
    Call call(GetParam(), device, folder_);
    const Bits returned = call.run();
    const bool unsupported = GetParam().name == "device_processes" && !device.is_gpu();
    if (GetParam().result == "devmat_status" && !unsupported) {
      ASSERT_EQ(returned, DEVMAT_OK) << "valid_values.cpp needs a case for this function: " << devmat_last_error();
    }
    if (!unsupported) slots_ = call.slots();
  }

  void try_hostile_value(Device device, size_t slot, const HostileValue& value) {
    const Function& function = GetParam();
    Call call(function, device, folder_);
    const Variable& variable = call.slots()[slot].variable;
    SCOPED_TRACE(device.str() + ": " + variable.owner + "." + variable.name + " is " + value.name);
    make_it_matter(variable, call);
    call.slots()[slot].set(value.make(call));
    const Bits returned = call.run();
    const bool has_status = function.result == "devmat_status";
    if (value.expected == Outcome::kRefused) {
      EXPECT_TRUE(was_refused(function, returned));
    } else if (value.expected == Outcome::kAccepted && has_status) {
      EXPECT_EQ(returned, DEVMAT_OK) << devmat_last_error();
    }
    if (has_status && returned != DEVMAT_OK) expect_a_clean_failure(function, call, from_bits<devmat_status>(returned));
  }

  void try_all_values(Device device) {
    const int64_t before = live_bytes();
    slots_.clear();
    try_valid_values(device);
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
      for (const HostileValue& value : hostile_values(slots_[slot].variable)) {
        restore_settings();
        try_hostile_value(device, slot, value);
        EXPECT_EQ(live_bytes(), before) << slots_[slot].variable.name << " is " << value.name;
      }
    }
    restore_settings();
  }

 private:
  const ScratchFolder folder_;
  std::vector<Slot> slots_;
};

TEST_P(Arguments, AreRefusedOrSurvived) {
  try_all_values(cpu());
  if (try_gpu(0).is_gpu()) try_all_values(gpu(0));
}

INSTANTIATE_TEST_SUITE_P(Of, Arguments, testing::ValuesIn(functions()),
                         [](const auto& test) { return test.param.name; });

TEST(Interface, ListsEveryFunctionOfTheHeaders) {
  std::set<std::string> declared, listed;
  for (const auto& entry : std::filesystem::directory_iterator(DEVMAT_HEADERS)) {
    std::ifstream header(entry.path());
    for (std::string line; entry.is_regular_file() && std::getline(header, line);) {
      if (!line.starts_with("DEVMAT_API ")) continue;
      line.erase(line.find('('));
      declared.insert(line.substr(line.rfind(' ') + 1));
    }
  }
  for (const Function& function : functions()) listed.insert("devmat_" + function.name);
  EXPECT_THAT(listed, testing::ContainerEq(declared)) << "run ./dev generate";
}

}  // namespace

void PrintTo(const Function& function, std::ostream* out) { *out << function.name; }

}  // namespace devmat::test
