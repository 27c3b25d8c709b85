#pragma once

#include <list>

#include "core/streams/event.hpp"
#include "os/mutex.hpp"

namespace devmat::cuda {

// Things that a stream borrows for its life, and that the card keeps afterwards: freeing them would wait for the whole
// device. A stream may go while its work is pending, so each comes back with an event that follows that work.
template <class T>
class ResourcePool {
 public:
  struct Entry {
    T item{};
    bool lent = true;
    Ref<Event> free_after;
  };

  // A returned entry that `suits`, or else a new one with a blank item.
  template <class Suits>
  Entry& borrow(Suits&& suits) {
    const os::Lock lock(mutex_);
    for (Entry& entry : entries_) {
      if (entry.lent || !suits(entry)) continue;
      entry.lent = true;
      return entry;
    }
    return entries_.emplace_back();
  }

  void give_back(Entry& entry, const Ref<Event>& free_after) noexcept {
    const os::Lock lock(mutex_);
    entry.free_after = free_after;
    entry.lent = false;
  }

 private:
  os::Mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace devmat::cuda
