#pragma once

#include "core/commands/write_rows.hpp"
#include "core/streams/fault.hpp"

namespace devmat::cuda {

// Two launches first find which of a repeated index comes last: one clears `winners`, and one raises them.
struct WriteRowsLaunch {
  WriteRows write;
  int64_t* winners;  // one for each row of the target, of which only those named are touched; null for one index
  Fault* fault;
  bool clearing;
};

}  // namespace devmat::cuda
