// The tile of C, and the span of K, that a workgroup takes.
struct Tile {
  int64_t part, matrix, top, left, start;
  int height, width, depth;
  bool a_along_k, b_along_k;  // which way neighbours in memory lie
};

Tile own_tile(int side) {
  const int64_t across = divide_up(n, side);
  const int64_t down = divide_up(m, side);
  const int64_t index = quotient(group_index(), parts);
  const int64_t strip = quotient(index, across);
  Tile tile;
  tile.part = group_index() - index * parts;
  tile.matrix = quotient(strip, down);
  tile.top = (strip - tile.matrix * down) * side;
  tile.left = (index - strip * across) * side;
  tile.start = first_k + tile.part * span;
  tile.height = int(min(m - tile.top, side));
  tile.width = int(min(n - tile.left, side));
  tile.depth = int(clamp(k - tile.start, 0, span));
  tile.a_along_k = abs(a.column_stride) <= abs(a.row_stride);
  tile.b_along_k = abs(b.row_stride) < abs(b.column_stride);
  return tile;
}

// Element `item` of a slab, as (line, depth), in the order that gives neighbours neighbouring memory.
ivec2 slab_place(int item, int side, int depth, bool along_k) {
  return along_k ? ivec2(item / depth, item % depth) : ivec2(item % side, item / side);
}

// Beyond the tile's edges, both are 0.
T tile_a(Tile tile, int i, int l) {
  if (i >= tile.height || l >= tile.depth) return 0;
  return load_a(tile.matrix, tile.top + i, tile.start + l);
}

T tile_b(Tile tile, int l, int j) {
  if (j >= tile.width || l >= tile.depth) return 0;
  return load_b(tile.matrix, tile.start + l, tile.left + j);
}

void deliver_in(Tile tile, int i, int j, T sum) {
  if (i < tile.height && j < tile.width) deliver(tile.part, tile.matrix, tile.top + i, tile.left + j, sum);
}
