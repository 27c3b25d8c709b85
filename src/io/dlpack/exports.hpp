#pragma once

#include <map>
#include <optional>

#include "core/tensor.hpp"

namespace devmat::io {

// Lists a tensor as held by another library, so that its memory is recognised if it comes back through that library.
class Export {
 public:
  // The tensor must outlive this.
  explicit Export(const Tensor& tensor);
  ~Export();
  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;

  // An exported tensor that spans this one. Of several, one whose memory has made many round trips.
  static std::optional<Tensor> spanning(const Tensor& tensor);

 private:
  using List = std::multimap<std::pair<uintptr_t, int32_t>, const Tensor*>;  // by lowest address and round trips
  static List& list();

  List::iterator place_;
};

// See BorrowedBuffer::round_trips; 0 for our own memory.
int32_t round_trips(const Tensor& tensor) noexcept;

}  // namespace devmat::io
