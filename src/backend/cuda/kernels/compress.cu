#include "backend/cuda/kernels/groups.cuh"

namespace devmat::cuda {

DEVMAT_KERNEL(compress_rows, kOperationThreads, Compress, compress) {
  const int64_t row_size = compress.row.size();
  const int64_t size = compress.places.size() * row_size;
  for (int64_t i = thread_index(); i < size; i += thread_count()) {
    const int64_t place = i / row_size;
    const int64_t row = place == 0 ? 0 : compress.ranks[place - 1];
    if (compress.ranks[place] == row || row >= compress.rows) continue;
    if (compress.places.data[1] == nullptr) {
      static_cast<int64_t*>(compress.row.data[0])[row] = place;
      continue;
    }
    int64_t start[2];
    int64_t within[2];
    compress.places.locate(place, start);
    compress.row.locate(i - place * row_size, within);
    visit_word(compress.item_size, [&](auto word) {
      using Word = decltype(word);
      static_cast<Word*>(compress.row.data[0])[row * row_size + within[0]] =
          static_cast<const Word*>(compress.places.data[1])[start[1] + within[1]];
    });
  }
}

}  // namespace devmat::cuda
