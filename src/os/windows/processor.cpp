#include "os/processor.hpp"

#include <bit>

#include "os/environment.hpp"
#include "os/windows/api.hpp"

namespace devmat::os {

std::vector<DataCache> data_caches(const std::string&) {
  DWORD bytes = 0;
  GetLogicalProcessorInformation(nullptr, &bytes);
  std::vector<SYSTEM_LOGICAL_PROCESSOR_INFORMATION> parts(bytes / sizeof(SYSTEM_LOGICAL_PROCESSOR_INFORMATION));
  if (GetLogicalProcessorInformation(parts.data(), &bytes) == 0) return {};
  std::vector<DataCache> caches;
  for (const auto& part : parts) {
    if (part.Relationship != RelationCache || (part.ProcessorMask & 1) == 0) continue;
    if (part.Cache.Type != CacheData && part.Cache.Type != CacheUnified) continue;
    caches.push_back({part.Cache.Level, part.Cache.Size, std::popcount(part.ProcessorMask)});
  }
  return caches;
}

bool has_arm_dot_product() { return false; }  // only x86-64 is built

std::string processor_model() { return setting("PROCESSOR_IDENTIFIER"); }

}  // namespace devmat::os
