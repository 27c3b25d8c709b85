#include "io/elements.hpp"

#include <algorithm>
#include <set>

#include "io/reader.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/packed.hpp"
#include "ops/views.hpp"
#include "os/host_memory.hpp"
#include "runtime/parallel.hpp"
#include "runtime/transfer.hpp"

namespace devmat::io {
namespace {

constexpr int64_t kTaskBytes = 2 << 20;  // a huge page, so that two threads never fault on the same one
constexpr int64_t kPieceBytes = 4 << 20;

template <int32_t kWidth>
void reverse_each(std::byte* data, int64_t bytes) {
  for (int64_t i = 0; i < bytes; i += kWidth) std::reverse(data + i, data + i + kWidth);
}

void read_piece(Reader& reader, const Entry& entry, std::byte* data, int64_t bytes) {
  reader.read(data, bytes);
  if (!entry.big_endian) return;
  if (item_size(*entry.dtype) == 2) reverse_each<2>(data, bytes);
  if (item_size(*entry.dtype) == 4) reverse_each<4>(data, bytes);
  if (item_size(*entry.dtype) == 8) reverse_each<8>(data, bytes);
}

// Reading a cached file costs page faults and copying, and inflating costs more: all three gain from threads.
void read_to_host(std::span<const Source> sources, std::span<const Entry* const> entries,
                  const std::vector<Tensor>& tensors, int64_t total_bytes) {
  struct Task {
    const Entry* entry;
    std::byte* data;
    int64_t first;
    int64_t bytes;
  };
  std::vector<Task> tasks;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = *entries[i];
    const int64_t step = entry.extent.crc ? entry.bytes : kTaskBytes;  // a zip member is read in one go
    int64_t first = 0;
    do {
      tasks.push_back({&entry, tensors[i].data() + first, first, std::min(step, entry.bytes - first)});
      first += step;
    } while (first < entry.bytes);
  }
  runtime::parallel_for(std::ssize(tasks), total_bytes / kTaskBytes, [&](int64_t i) {
    const Task& task = tasks[i];
    Reader reader(sources[task.entry->source], task.entry->extent);
    reader.skip(task.entry->start + task.first);
    // Not for a deflated member, which has yet to show that it is as large as it claims.
    if (!task.entry->extent.deflated) os::prefault_host(task.data, task.bytes);
    read_piece(reader, *task.entry, task.data, task.bytes);
    reader.finish();
  });
}

void read_to_gpu(const Source& source, const Entry& entry, const Tensor& tensor, Stream& stream) {
  Reader reader(source, entry.extent);
  reader.skip(entry.start);
  runtime::upload(tensor, stream,
                  [&](const Tensor& chunk, int64_t) { read_piece(reader, entry, chunk.data(), chunk.bytes()); });
  reader.finish();
}

void read_into(std::span<const Source> sources, std::span<const Entry* const> entries,
               const std::vector<Tensor>& tensors, Stream& stream) {
  int64_t total_bytes = 0;
  std::set<const Source*> used;
  for (const Entry* entry : entries) {
    total_bytes += entry->bytes;
    used.insert(&sources[entry->source]);
  }
  if (stream.device().is_cpu()) {
    read_to_host(sources, entries, tensors, total_bytes);
  } else {
    for (size_t i = 0; i < entries.size(); ++i)
      read_to_gpu(sources[entries[i]->source], *entries[i], tensors[i], stream);
  }
  for (const Source* source : used) source->require_unchanged();
}

Tensor with_axes_reversed(Tensor tensor) {
  for (int32_t d = 0; d < tensor.ndim() / 2; ++d) tensor = ops::transpose(tensor, d, -1 - d);
  return tensor;
}

// Splits a tensor along its outer axes until the pieces fit in `scratch`.
void write_pieces(const Tensor& tensor, const Tensor& scratch, Stream* stream,
                  const std::function<void(const void*, int64_t)>& write) {
  if (tensor.bytes() <= scratch.bytes()) {
    ops::to_host(tensor, scratch.data(), tensor.bytes(), stream);
    return write(scratch.data(), tensor.bytes());
  }
  const int64_t rows = tensor.shape()[0];
  const int64_t step = std::max<int64_t>(scratch.bytes() / (tensor.bytes() / rows), 1);
  for (int64_t row = 0; row < rows; row += step) {
    write_pieces(step == 1 ? ops::select(tensor, 0, row) : ops::slice(tensor, 0, row, row + step), scratch, stream,
                 write);
  }
}

}  // namespace

std::vector<Tensor> read_elements(std::span<const Source> sources, std::span<const Entry* const> entries,
                                  Stream& stream) {
  std::vector<Tensor> tensors;
  tensors.reserve(entries.size());
  for (const Entry* entry : entries) {
    Shape shape;
    for (const int64_t size : entry->shape) shape.insert(entry->column_major ? 0 : shape.size(), size);
    tensors.push_back(ops::empty(shape, *entry->dtype, stream));
  }
  read_into(sources, entries, tensors, stream);
  for (size_t i = 0; i < entries.size(); ++i) {
    if (entries[i]->column_major) tensors[i] = with_axes_reversed(tensors[i]);
  }
  return tensors;
}

Packed read_blocks(std::span<const Source> sources, const Entry& entry, Stream& stream) {
  const Shape shape = Dims::from(entry.shape.data(), static_cast<int32_t>(entry.shape.size()), "shape");
  const Tensor blocks = ops::empty_blocks(shape, *entry.blocks, stream);
  read_into(sources, std::array{&entry}, {blocks}, stream);
  return ops::adopt_blocks(blocks, shape, *entry.blocks, stream);
}

void write_elements(const Tensor& tensor, Stream* stream, const std::function<void(const void*, int64_t)>& write) {
  if (tensor.size() == 0) return;
  if (tensor.device().is_cpu() && tensor.contiguous()) {
    tensor.buffer().wait_for_host(Mode::kRead);
    return write(tensor.data(), tensor.bytes());
  }
  const Tensor scratch = ops::empty({std::min(tensor.bytes(), kPieceBytes)}, DType::kUInt8, Device::cpu(), nullptr);
  write_pieces(tensor, scratch, stream != nullptr && stream->device() == tensor.device() ? stream : nullptr, write);
}

}  // namespace devmat::io
