#include "os/processor.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "os/posix/system_file.hpp"

#ifdef __APPLE__
#include <sys/sysctl.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace devmat::os {
namespace {

// "48K", "2M".
int64_t parse_size(const std::string& text) {
  char* unit = nullptr;
  const int64_t count = std::clamp<int64_t>(std::strtoll(text.c_str(), &unit, 10), 0, INT32_MAX);
  return count << (*unit == 'K' ? 10 : *unit == 'M' ? 20 : 0);
}

// The processors in a hexadecimal mask such as "00000001,00000001"; at least 1.
int32_t count_processors(const std::string& mask) {
  int32_t count = 0;
  for (const char letter : mask) {
    const char digit[] = {letter, '\0'};
    count += std::popcount(std::strtoul(digit, nullptr, 16));
  }
  return std::max(count, 1);
}

}  // namespace

std::vector<DataCache> data_caches(const std::string& root) {
  std::vector<DataCache> caches;
  for (char index = '0'; index <= '3'; ++index) {
    const std::string folder = root + "/sys/devices/system/cpu/cpu0/cache/index" + index;
    const int64_t size = parse_size(read_system_file(folder + "/size"));
    if (size == 0 || read_system_file(folder + "/type").starts_with("Instruction")) continue;
    caches.push_back({static_cast<int32_t>(parse_size(read_system_file(folder + "/level"))), size,
                      count_processors(read_system_file(folder + "/shared_cpu_map"))});
  }
#ifdef __APPLE__
  const auto ask = [](const char* name, auto& value) {
    size_t size = sizeof(value);
    return sysctlbyname(name, &value, &size, nullptr, 0) == 0;
  };
  DataCache level1{1, 0, 1};
  DataCache level2{2, 0, 1};
  ask("hw.perflevel0.cpusperl2", level2.threads);
  if (ask("hw.perflevel0.l1dcachesize", level1.bytes)) caches.push_back(level1);
  if (ask("hw.perflevel0.l2cachesize", level2.bytes)) caches.push_back(level2);
#endif
  return caches;
}

bool has_arm_dot_product() {
#if defined(__aarch64__) && defined(__APPLE__)
  return true;  // every Arm Mac has it
#elif defined(__aarch64__) && defined(__linux__)
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return false;
#endif
}

std::string processor_model() {
#ifdef __APPLE__
  char brand[128] = {};
  size_t size = sizeof(brand) - 1;
  sysctlbyname("machdep.cpu.brand_string", brand, &size, nullptr, 0);
  return brand;
#else
  const std::string info = read_system_file("/proc/cpuinfo");
  const auto field = [&](const char* key) {
    const size_t colon = info.find(':', info.find(key));
    return colon == std::string::npos ? "" : info.substr(colon + 1, info.find('\n', colon) - colon - 1);
  };
  // Arm kernels give codes in place of a name.
  const std::string name = field("model name");
  const std::string part = field("CPU part");
  return name.empty() && !part.empty() ? "Arm (implementer" + field("CPU implementer") + ", part" + part + ")" : name;
#endif
}

}  // namespace devmat::os
