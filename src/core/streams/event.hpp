#pragma once

#include "core/ref.hpp"

namespace devmat {

class Backend;

// A fixed point in a stream's work.
class Event : public RefCounted {
 public:
  Backend& backend() const noexcept { return backend_; }

  virtual bool done() = 0;
  // Blocks this thread until done(). Hold no lock.
  void wait();
  // For two finished, timed events of one device.
  virtual double seconds_since(Event& start) = 0;

 protected:
  explicit Event(Backend& backend) noexcept : backend_(backend) {}
  virtual void block() = 0;

 private:
  Backend& backend_;
};

}  // namespace devmat
