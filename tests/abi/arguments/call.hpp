#pragma once

#include <deque>

#include "devmat/devmat.hpp"
#include "interface.hpp"
#include "support/files.hpp"

namespace devmat::test {

// A place that holds one of a call's values.
struct Slot {
  Variable variable;
  void* address;
  size_t size;

  Bits get() const;
  void set(Bits bits) const;
};

// A valid call of a function, with objects of its own. Any slot may be overwritten before it runs.
class Call {
 public:
  Call(const Function& function, Device device, const ScratchFolder& folder);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // The arguments, the fields of their structs and the first elements of their arrays.
  const std::vector<Slot>& slots() const { return slots_; }
  // Where the function writes its single results, which hold a pattern until it does.
  std::vector<Slot> results() const;
  // Overwrites the slots that match the pattern.
  void set(const char* pattern, Bits bits) const;
  Bits run();

  // For whoever makes the values. Each lives as long as the call.
  Device device() const { return device_; }
  const ScratchFolder& folder() const { return folder_; }
  Bits text(std::string value) { return bits_of(texts_.emplace_back(std::move(value)).c_str()); }
  // Zeros follow the values for 16 GiB, so that any count that fits an int32_t is truthful.
  Bits array(const Variable& of, size_t item_size, const std::vector<Bits>& values);
  Bits structure(const std::vector<Field>& fields);
  Bits result(const Variable& of);
  // Takes a handle of that type, and releases it unless the function does.
  Bits own(const std::string& type, Bits handle);
  Bits own(Tensor tensor) { return own("devmat_tensor*", bits_of(tensor.detach())); }

 private:
  struct Owned {
    std::string type;
    Bits handle;
  };
  struct Result {
    Variable parameter;
    Slot first;
  };

  char* zeros();

  const Function& function_;
  const Device device_;
  const ScratchFolder& folder_;
  std::vector<Bits> arguments_;
  std::vector<Slot> slots_;
  std::vector<Result> results_;
  std::vector<Owned> owned_;
  std::deque<std::string> texts_;
  size_t regions_used_ = 0;
};

}  // namespace devmat::test
