#include "ops/streamed_gemm.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/memory/allocator.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
#include "ops/matmul.hpp"
#include "runtime/registry.hpp"

namespace devmat::ops {
namespace {

// A and B cross the bus once for each tile of C along the other side, so those tiles are large. Shallow steps along K
// let the first product start early.
constexpr int64_t kMostTileSide = 4096;
constexpr int64_t kMostTileDepth = 1024;
constexpr int64_t kLeastTileSide = 16;

// Six square tiles take half of the memory that is free, and leave the rest to the products' workspace.
int64_t tile_side(Backend& backend, DType dtype) {
  size_t room = backend.allocator().room();
  if (const std::optional<Property> free = backend.property("free_memory")) {
    room = std::min<size_t>(room, std::get<int64_t>(*free) + backend.allocator().statistic("cached_bytes").value_or(0));
  }
  const auto side = static_cast<int64_t>(std::sqrt(static_cast<double>(room) / 12 / std::max(item_size(dtype), 4)));
  return std::clamp(side / kLeastTileSide * kLeastTileSide, kLeastTileSide, kMostTileSide);
}

Tensor flipped(const Tensor& x) { return x.view({x.shape()[1], x.shape()[0]}, {x.strides()[1], x.strides()[0]}); }

bool is_column_major(const Tensor& x) { return x.shape()[0] > 1 && x.strides()[0] == 1 && x.strides()[1] != 1; }

Tensor tile_of(const Tensor& x, int64_t row, int64_t column, int64_t rows, int64_t columns) {
  return x.view({std::min(rows, x.shape()[0] - row), std::min(columns, x.shape()[1] - column)}, x.strides(),
                row * x.strides()[0] + column * x.strides()[1]);
}

Tensor shaped_like(const Tensor& buffer, const Tensor& tile) { return buffer.view(tile.shape(), {tile.shape()[1], 1}); }

// Room for a tile on the device, and in pinned memory.
struct TileBuffer {
  TileBuffer(int64_t elements, DType dtype, Stream& stream)
      : pinned(empty_pinned({elements}, dtype, stream.device())), on_device(empty({elements}, dtype, stream)) {}

  // The tile on the device. It keeps its orientation, which spares the host a transposition.
  Tensor upload(const Tensor& tile, Stream& stream) const {
    if (is_column_major(tile)) return flipped(upload(flipped(tile), stream));
    const Tensor staged = shaped_like(pinned, tile);
    Tensor result = shaped_like(on_device, tile);
    copy(staged, tile, nullptr);
    copy(result, staged, &stream);
    return result;
  }

  Tensor pinned;
  Tensor on_device;
};

}  // namespace

StreamedGemm::StreamedGemm(Device device)
    : uploads_(runtime::backend(device).create_stream({})),
      products_(uploads_->backend().create_stream({})),
      downloads_(uploads_->backend().create_stream({})) {}

StreamedGemm::~StreamedGemm() {
  for (Stream* stream : {uploads_.get(), products_.get(), downloads_.get()}) stream->close();
}

void StreamedGemm::run(double alpha, const Tensor& a, const Tensor& b, double beta, const Tensor& c) const {
  if (is_column_major(c)) return run(alpha, flipped(b), flipped(a), beta, flipped(c));
  const int64_t m = c.shape()[0];
  const int64_t n = c.shape()[1];
  const int64_t k = a.shape()[1];
  const DType dtype = c.dtype();
  const int64_t side = tile_side(products_->backend(), dtype);
  const int64_t rows = std::min(m, side);
  const int64_t columns = std::min(n, side);
  const int64_t depth = std::min({k, side, kMostTileDepth});

  // All the memory is taken before C is touched. Half types sum in float32 over all of K.
  const TileBuffer a_buffers[] = {{rows * depth, dtype, *uploads_}, {rows * depth, dtype, *uploads_}};
  const TileBuffer b_buffers[] = {{depth * columns, dtype, *uploads_}, {depth * columns, dtype, *uploads_}};
  const TileBuffer c_buffers[] = {{rows * columns, dtype, *uploads_}, {rows * columns, dtype, *uploads_}};
  const Tensor wide = empty({is_half(dtype) ? rows * columns : 0}, DType::kFloat32, *products_);

  int64_t steps = 0;
  int64_t tiles = 0;
  Tensor arriving = tile_of(c, 0, 0, 0, 0);
  const auto collect = [&] {
    if (tiles == 0) return;
    downloads_->synchronize();
    copy(arriving, shaped_like(c_buffers[(tiles - 1) % 2].pinned, arriving), nullptr);
  };
  for (int64_t i = 0; i < m; i += rows) {
    for (int64_t j = 0; j < n; j += columns) {
      const Tensor tile = tile_of(c, i, j, rows, columns);
      const TileBuffer& buffer = c_buffers[tiles % 2];
      const Tensor result = beta != 0 ? buffer.upload(tile, *uploads_) : shaped_like(buffer.on_device, tile);
      const Tensor sums = is_half(dtype) ? shaped_like(wide, tile) : result;
      if (is_half(dtype) && beta != 0) cast(result, DType::kFloat32, products_.get(), &sums);
      for (int64_t l = 0; l < k; l += depth, ++steps) {
        const Tensor left = a_buffers[steps % 2].upload(tile_of(a, i, l, rows, depth), *uploads_);
        const Tensor right = b_buffers[steps % 2].upload(tile_of(b, l, j, depth, columns), *uploads_);
        gemm(alpha, left, right, l == 0 ? beta : 1, sums, products_.get());
      }
      if (is_half(dtype)) cast(sums, dtype, products_.get(), &result);
      collect();  // the tile before, while the device works on this one
      copy(shaped_like(buffer.pinned, tile), result, downloads_.get());
      arriving = tile;
      ++tiles;
    }
  }
  collect();
}

}  // namespace devmat::ops
