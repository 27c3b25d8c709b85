#include "os/affinity.hpp"

#include <process.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <new>

#include "os/float_mode.hpp"
#include "os/windows/api.hpp"

namespace devmat::os {
namespace {

// A mask covers one group of up to 64 processors. A process that has not narrowed it may span several.
int32_t allowed_processors() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  alignas(4) USHORT groups[64];
  USHORT count = std::size(groups);
  if (own != all || GetProcessGroupAffinity(GetCurrentProcess(), &count, groups) == 0) return std::popcount(own);
  DWORD total = 0;
  for (USHORT i = 0; i < count; ++i) total += GetActiveProcessorCount(groups[i]);
  return static_cast<int32_t>(total);
}

struct Start {
  void* (*run)(void*);
  void* argument;
};

unsigned run_thread(void* pointer) {
  const Start start = *std::unique_ptr<Start>(static_cast<Start*>(pointer));
  const DefaultFloatMode mode;  // here a thread does not inherit its creator's
  start.run(start.argument);
  return 0;
}

}  // namespace

// A container is a job, whose rate is in hundredths of a percent of the whole machine.
int32_t processor_quota(const std::string&) {
  constexpr DWORD kHardCap = JOB_OBJECT_CPU_RATE_CONTROL_ENABLE | JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP;
  JOBOBJECT_CPU_RATE_CONTROL_INFORMATION rate{};
  QueryInformationJobObject(nullptr, JobObjectCpuRateControlInformation, &rate, sizeof(rate), nullptr);
  if ((rate.ControlFlags & kHardCap) != kHardCap) return 0;
  return static_cast<int32_t>((rate.CpuRate * GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) + 9999) / 10000);
}

int32_t usable_processors() {
  const int32_t allowed = std::max(allowed_processors(), 1);
  const int32_t quota = processor_quota();
  return quota > 0 ? std::min(allowed, quota) : allowed;
}

// Windows wakes a thread on an idle processor by itself.
int32_t current_processor() noexcept { return -1; }
void leave_processor() noexcept {}

// A new thread has the process's affinity, not its creator's.
bool start_background_thread(void* (*run)(void*), void* argument) noexcept {
  auto* const start = new (std::nothrow) Start{run, argument};
  const uintptr_t thread = start != nullptr ? _beginthreadex(nullptr, 0, run_thread, start, 0, nullptr) : 0;
  if (thread == 0) {
    delete start;
    return false;
  }
  CloseHandle(reinterpret_cast<HANDLE>(thread));
  return true;
}

}  // namespace devmat::os
