#include "core/streams/fault_set.hpp"

#include "core/streams/fault_log.hpp"

namespace devmat {

FaultSet::FaultSet() noexcept = default;
FaultSet::~FaultSet() = default;

void FaultSet::drop_clean() noexcept {
  std::erase_if(entries_, [](const Entry& entry) { return entry.log->clean(); });
}

void FaultSet::add(const Entry& entry) {
  for (Entry& held : entries_) {
    if (held.log.get() != entry.log.get()) continue;
    held.slots |= entry.slots;
    return;
  }
  drop_clean();
  entries_.push_back(entry);
}

void FaultSet::add(FaultSet& other) {
  other.drop_clean();
  for (const Entry& entry : other.entries_) add(entry);
}

}  // namespace devmat
