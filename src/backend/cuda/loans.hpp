#pragma once

#include <list>

#include "core/event.hpp"
#include "os/mutex.hpp"

namespace devmat::cuda {

// Things that a stream borrows for its life, and that the card keeps afterwards: freeing them would wait for the whole
// device. A stream may go while its work is pending, so each comes back with an event that follows that work.
template <class T>
class Loans {
 public:
  struct Loan {
    T item{};
    bool lent = true;
    Ref<Event> free_after;
  };

  // A returned loan that `suits`, or else a new one with a blank item.
  template <class Suits>
  Loan& borrow(Suits&& suits) {
    const os::Lock lock(mutex_);
    for (Loan& loan : loans_) {
      if (loan.lent || !suits(loan)) continue;
      loan.lent = true;
      return loan;
    }
    return loans_.emplace_back();
  }

  void give_back(Loan& loan, const Ref<Event>& free_after) noexcept {
    const os::Lock lock(mutex_);
    loan.free_after = free_after;
    loan.lent = false;
  }

 private:
  os::Mutex mutex_;
  std::list<Loan> loans_;
};

}  // namespace devmat::cuda
