#include "io/dlpack/exports.hpp"

#include "core/memory/borrowed_buffer.hpp"
#include "os/mutex.hpp"

namespace devmat::io {
namespace {

constinit os::Mutex exports_mutex;

// Bounds the search among many views of one array. A miss only makes one more buffer.
constexpr int kMostNeighbours = 16;

}  // namespace

int32_t round_trips(const Tensor& tensor) noexcept {
  const auto* borrowed = dynamic_cast<const BorrowedBuffer*>(&tensor.buffer());
  return borrowed != nullptr ? borrowed->round_trips : 0;
}

Export::List& Export::list() {
  static constinit os::Lazy<List> exports;
  return exports.get();
}

Export::Export(const Tensor& tensor) {
  List& exports = list();
  const os::Lock lock(exports_mutex);
  place_ = exports.emplace(std::pair(tensor.lowest(), round_trips(tensor)), &tensor);
}

Export::~Export() {  // NOLINT(bugprone-exception-escape): the list exists by now
  List& exports = list();
  const os::Lock lock(exports_mutex);
  exports.erase(place_);
}

std::optional<Tensor> Export::spanning(const Tensor& tensor) {
  const List& exports = list();
  const os::Lock lock(exports_mutex);
  auto next = exports.upper_bound({tensor.lowest(), INT32_MAX});
  for (int tried = 0; tried < kMostNeighbours && next != exports.begin(); ++tried) {
    const Tensor& exported = *(--next)->second;
    if (exported.device() == tensor.device() && exported.spans(tensor)) return exported;
  }
  return std::nullopt;
}

}  // namespace devmat::io
