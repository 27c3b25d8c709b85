#include "backend/cpu/caches.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "os/system_file.hpp"

#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

namespace devmat::cpu {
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

Caches find_caches(const std::string& root) {
  Caches caches;
  int32_t level2_threads = 1;
  for (char index = '0'; index <= '3'; ++index) {
    const std::string folder = root + "/sys/devices/system/cpu/cpu0/cache/index" + index;
    const int64_t size = parse_size(os::read_system_file(folder + "/size"));
    if (size == 0 || os::read_system_file(folder + "/type").starts_with("Instruction")) continue;
    const int64_t level = parse_size(os::read_system_file(folder + "/level"));
    const int32_t threads = count_processors(os::read_system_file(folder + "/shared_cpu_map"));
    if (level == 1) {
      caches.level1 = size;
      caches.threads_per_core = threads;
    } else if (level == 2) {
      caches.level2 = size;
      level2_threads = threads;
    }
  }
#ifdef __APPLE__
  const auto ask = [](const char* name, auto& value) {
    size_t size = sizeof(value);
    sysctlbyname(name, &value, &size, nullptr, 0);
  };
  ask("hw.perflevel0.l1dcachesize", caches.level1);
  ask("hw.perflevel0.l2cachesize", caches.level2);
  ask("hw.perflevel0.cpusperl2", level2_threads);
#endif
  caches.level2 /= std::max(level2_threads / caches.threads_per_core, 1);
  // Virtual machines report all sorts of things, and the bound on scratch memory rests on these.
  caches.level1 = std::clamp<int64_t>(caches.level1, 16 << 10, 128 << 10);
  caches.level2 = std::clamp<int64_t>(caches.level2, 128 << 10, 2 << 20);
  return caches;
}

}  // namespace devmat::cpu
