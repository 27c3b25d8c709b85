#include "io/contents.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"

namespace devmat::io {

static_assert(std::endian::native == std::endian::little,
              "the formats are read and written as the host stores numbers");

int64_t measure(Entry& entry) {
  int64_t bytes = item_size(entry.dtype.value_or(DType::kFloat32));
  for (const int64_t size : entry.shape) {
    if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes)) {
      fail(Status::kFormat, "the header is damaged: a shape with a size of {} overflows 63 bits", size);
    }
  }
  if (entry.shape.size() > kMaxDims) {
    entry.problem = {false, format("it has {} dimensions, and devmat allows {}; reshape it before saving",
                                   entry.shape.size(), kMaxDims)};
  }
  return std::find(entry.shape.begin(), entry.shape.end(), 0) != entry.shape.end() ? 0 : bytes;
}

void require_within(uint64_t count, uint64_t most, const char* what) {
  if (count > most) {
    fail(Status::kFormat, "{} {} are past the limit of {}; the file is damaged, or must be split", count, what, most);
  }
}

}  // namespace devmat::io
