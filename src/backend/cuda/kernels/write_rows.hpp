#pragma once

#include "core/commands/add_rows.hpp"
#include "core/streams/fault.hpp"

namespace devmat::cuda {

// Two launches first find which of a repeated index comes last: one clears `winners`, and one raises them.
struct WriteRowsLaunch {
  WriteRows write;
  int64_t* winners;  // one for each row of the target, of which only those named are touched; null for one index
  Fault* fault;
  bool clearing;
};

// The sorted values are cut into chunks. A first launch sums the run at the start of each, so that no thread has to add
// all the values of a much-repeated row.
struct AddRowsLaunch {
  static constexpr int64_t kChunk = 256;

  AddRows add;
  void* partial_sums;  // a row for each chunk; null if there is one chunk
  Fault* fault;
  bool summing;
};

}  // namespace devmat::cuda
