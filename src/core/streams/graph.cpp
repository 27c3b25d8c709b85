#include "core/streams/graph.hpp"

namespace devmat {

void Recording::add(std::span<const Command> commands, std::span<const Access> accesses) {
  // Buffers come first: holding one too many after a failure does no harm.
  for (const Access& access : accesses) {
    if (accesses_.size() == accesses_.capacity()) accesses_.reserve(2 * accesses_.size() + 8);
    const auto [held, added] = held_.try_emplace(access.buffer, Held{Ref(access.buffer), accesses_.size()});
    if (added) accesses_.push_back(access);
    if (access.mode != Mode::kWrite) continue;
    accesses_[held->second.access].mode = Mode::kWrite;
    if (access.buffer->pinned()) note_result(*access.buffer);  // this is how a graph reads back
    if (results_.contains(access.buffer)) access.buffer->set_values(Buffer::Values::kBeingRecorded);
  }
  const size_t earlier_transfers = transfers_.size();
  try {
    for (const Command& command : commands) {
      if (const auto* transfer = std::get_if<Transfer>(&command)) transfers_.push_back(*transfer);
    }
    commands_.insert(commands_.end(), commands.begin(), commands.end());
  } catch (...) {
    transfers_.erase(transfers_.begin() + static_cast<ptrdiff_t>(earlier_transfers), transfers_.end());
    throw;
  }
}

void Recording::give_scratch(const Ref<Buffer>& scratch, size_t bytes) {
  const Access access{scratch.get(), Mode::kWrite};
  add({}, {&access, 1});
  scratch_ = {scratch->data(), bytes};
}

}  // namespace devmat
