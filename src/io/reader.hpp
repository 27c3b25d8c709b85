#pragma once

#include <memory>

#include "io/contents.hpp"
#include "io/source.hpp"

namespace devmat::io {

// Reads an extent from start to end, inflating it and checking its CRC where it has them.
class Reader {
 public:
  Reader(const Source& source, const Extent& extent);
  ~Reader();

  int64_t position() const noexcept { return position_; }
  int64_t left() const noexcept { return extent_.bytes - position_; }

  void read(void* data, int64_t bytes);
  std::string read(int64_t bytes);
  // Free of cost in an extent with no CRC.
  void skip(int64_t bytes);
  // Checks the CRC, if there is one.
  void finish();

 private:
  class Inflater;

  const Source& source_;
  const Extent extent_;
  std::unique_ptr<Inflater> inflater_;
  int64_t position_ = 0;
  uint32_t crc_ = 0;
};

}  // namespace devmat::io
