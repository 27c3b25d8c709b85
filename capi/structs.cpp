#include "structs.hpp"

#include <algorithm>
#include <cstring>

namespace devmat::capi {
namespace {

// No struct will grow this far, so a larger size was never set, and must not steer a read.
constexpr size_t kMostBytes = 1024;

void require_size(const StructOrigin& origin, size_t size) {
  if (size < origin.first_size || size > kMostBytes || size % alignof(size_t) != 0) {
    fail(Status::kInvalidArgument, "struct_size is {}, which no {} has; set it to sizeof({})", size, origin.name,
         origin.name);
  }
}

}  // namespace

void read_struct(const StructOrigin& origin, const void* theirs, void* ours, size_t our_size) {
  const size_t size = *static_cast<const size_t*>(theirs);
  require_size(origin, size);
  for (size_t i = our_size; i < size; ++i) {
    if (static_cast<const char*>(theirs)[i] == 0) continue;
    fail(Status::kUnsupported, "byte {} of the {} is set, but this library knows only its first {}; use a newer devmat",
         i, origin.name, our_size);
  }
  memcpy(ours, theirs, std::min(size, our_size));
}

void write_struct(const StructOrigin& origin, const void* ours, size_t our_size, void* theirs, size_t their_size) {
  require_size(origin, their_size);
  memset(theirs, 0, their_size);
  memcpy(theirs, ours, std::min(their_size, our_size));
  *static_cast<size_t*>(theirs) = their_size;
}

}  // namespace devmat::capi
