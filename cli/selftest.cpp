#include <iostream>

#include "checks.hpp"
#include "command.hpp"
#include "facts.hpp"
#include "text.hpp"

namespace devmat::cli {
namespace {

int selftest() {
  std::vector<Device> devices = working_gpus();
  devices.insert(devices.begin(), cpu());
  size_t checks = 0;
  size_t failures = 0;
  const auto report = [&](const std::string& what, const std::function<void()>& body) {
    ++checks;
    try {
      body();
      std::cout << "  ok      " << what << std::endl;
    } catch (const std::exception& error) {
      ++failures;
      std::cout << "  FAILED  " << what << ": " << escaped(error.what()) << std::endl;
    }
  };
  for (const Device device : devices) {
    std::cout << describe(device) << '\n';
    for (const Device via : devices) {
      if (via.is_gpu() && !device.is_gpu()) continue;  // that GPU's own turn covers it
      report(via == device ? "copies" : "transfers to and from " + via.str(), [&] { check_transfers(device, via); });
    }
    for (const DType dtype : {DType::float32, DType::float64, DType::float16, DType::bfloat16}) {
      report(std::string("GEMM in ") + name(dtype), [&] { check_gemm(device, dtype); });
    }
  }
  if (devices.size() == 1) std::cout << "No GPU was tested; `devmat devices` says why.\n";
  std::cout << checks - failures << " of " << counted(checks, "check") << " passed.\n";
  return failures == 0 ? 0 : 1;
}

}  // namespace

Command selftest_command() {
  return {"selftest", "Check transfers and matrix products on every device against a reference", {}, selftest};
}

}  // namespace devmat::cli
