#include "facts.hpp"

#include "text.hpp"

namespace devmat::cli {

std::optional<int64_t> try_int(Device device, const char* key) {
  int64_t value = 0;
  if (devmat_device_get_int(device.handle(), key, &value) != DEVMAT_OK) return std::nullopt;
  return value;
}

std::optional<std::string> try_text(Device device, const char* key) {
  try {
    return device.get_text(key);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string describe(Device device) {
  const std::string detail =
      device.is_gpu() ? (uses_built_in_gemm(device) ? "built-in kernel" : device.get_text("gemm"))
                      : device.get_text("instruction_set") + ", " + counted(device.get_int("threads"), "thread");
  return escaped(device.str() + " (" + device.get_text("name") + ", " + detail + ")");
}

bool uses_built_in_gemm(Device device) { return device.is_gpu() && try_text(device, "gemm") == "built-in"; }

std::vector<Device> working_gpus() {
  std::vector<Device> gpus = try_all_gpus();
  std::erase(gpus, cpu());
  return gpus;
}

}  // namespace devmat::cli
