#pragma once

#include <cstdint>
#include <vector>

#include "core/ref.hpp"

namespace devmat {

class FaultLog;

// The queued commands that some values depend on and that may yet report a fault, as slots of logs.
class FaultSet {
 public:
  struct Entry {
    Ref<FaultLog> log;
    uint64_t slots;
  };

  FaultSet() noexcept;
  ~FaultSet();
  FaultSet(const FaultSet&) = delete;
  FaultSet& operator=(const FaultSet&) = delete;

  const std::vector<Entry>& entries() const noexcept { return entries_; }
  // Both drop the logs that have turned out clean, so a set stays as short as the queue of work.
  void add(const Entry& entry);
  void add(FaultSet& other);

 private:
  void drop_clean() noexcept;

  std::vector<Entry> entries_;
};

}  // namespace devmat
