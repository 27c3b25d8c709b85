#pragma once

#include "backend/cpu/gemm/templates/activations.hpp"
#include "backend/cpu/gemm/templates/transpose_store.hpp"

namespace devmat::cpu {
namespace {

template <class V, class Out>
class EpilogueKernel {
  using T = typename V::T;
  using Vec = typename V::Vec;
  using Bits = Raw<Out, V::kLanes>;
  static constexpr int64_t kLanes = V::kLanes;
  static constexpr int64_t kSize = sizeof(Out);

 public:
  static void run(const Epilogue& request) {
    Epilogue f = request;
    if (f.rows > 1 && (f.columns == 1 || (f.c.column != kSize && f.c.row == kSize))) {
      f.sums = f.sums.transposed();
      f.c = f.c.transposed();
      f.bias = f.bias.transposed();
      f.rows = request.columns;
      f.columns = request.rows;
    }
    if (f.sums.data == nullptr || f.sums.column == sizeof(T)) return write_rows(f);
    if constexpr (!kIsHalf<Out>) {
      if (f.beta == 0 && f.c.column == kSize) {
        // The arithmetic is done first, while the vectors are full.
        const Strided sums = f.sums.transposed();
        if (!only_moves(f)) write_rows({sums, sums, f.bias.transposed(), f.columns, f.rows, f.alpha, 0, f.activation});
        return TransposeStore<V>::run(f.sums, f.c, f.rows, f.columns);
      }
    }

    // The sums lie across C's rows: transpose them a piece at a time.
    constexpr int64_t kRows = 16;
    constexpr int64_t kRowBytes = 256;
    constexpr int64_t kColumns = kRowBytes / sizeof(T);
    alignas(kCacheLine) char transposed[kRows * kRowBytes];
    Epilogue piece = f;
    piece.sums = {transposed, kRowBytes, sizeof(T)};
    for (int64_t i = 0; i < f.rows; i += kRows) {
      for (int64_t j = 0; j < f.columns; j += kColumns) {
        piece.rows = least(kRows, f.rows - i);
        piece.columns = least(kColumns, f.columns - j);
        piece.c = f.c.from(i, j);
        if (f.bias.data != nullptr) piece.bias = f.bias.from(i, j);
        pack<V, T>({f.sums.from(i, j), piece.rows, piece.columns, transposed, kRowBytes, kColumns, 0});
        write_rows(piece);
      }
    }
  }

 private:
  // How the elements of C and of the bias are reached.
  enum class Access { kWhole, kPart, kScattered };

  static DEVMAT_INLINE bool only_moves(const Epilogue& f) {
    return f.sums.data != nullptr && f.alpha == 1 && f.beta == 0 && f.bias.data == nullptr &&
           f.activation == Activation::kNone;
  }

  [[gnu::noinline]] static void write_rows(const Epilogue& request) {
    const Epilogue f = request;  // a copy, which the stores cannot alias
    const bool contiguous = f.c.column == kSize;
    const bool moves = contiguous && only_moves(f);
    for (int64_t i = 0; i < f.rows; ++i) {
      int64_t j = 0;
      for (; moves && j + kLanes <= f.columns; j += kLanes) {
        store(f.c.at(i, 0) + j * kSize, narrow<V, Out>(load<Vec>(f.sums.at(i, 0) + j * int64_t{sizeof(T)})));
      }
      for (; contiguous && j + kLanes <= f.columns; j += kLanes) write_vector<Access::kWhole>(f, i, j, kLanes);
      if constexpr (!kIsHalf<Out>) {
        if (contiguous) {
          if (j < f.columns) write_vector<Access::kPart>(f, i, j, f.columns - j);
          continue;
        }
      }
      for (; j < f.columns; j += kLanes) write_vector<Access::kScattered>(f, i, j, least(kLanes, f.columns - j));
    }
  }

  template <Access kAccess>
  static DEVMAT_INLINE void write_vector(const Epilogue& f, int64_t i, int64_t j, int64_t count) {
    char* const c = f.c.at(i, j);
    Vec v = {};
    if (f.sums.data != nullptr) {
      const char* const sums = f.sums.at(i, j);
      v = (kAccess == Access::kPart ? V::load_part(sums, V::part(count)) : load<Vec>(sums)) * static_cast<T>(f.alpha);
    }
    if (f.beta != 0) v = V::multiply_add(V::splat(static_cast<T>(f.beta)), read<kAccess>(c, f.c.column, count), v);
    if (f.bias.data != nullptr) {
      const char* const bias = f.bias.at(i, j);
      v += f.bias.column == 0 ? V::splat(static_cast<T>(load<Out>(bias))) : read<kAccess>(bias, kSize, count);
    }
    const Bits bits = narrow<V, Out>(activate_vector<V>(f.activation, v));
    if constexpr (kAccess == Access::kWhole) {
      store(c, bits);
    } else if constexpr (kAccess == Access::kPart) {
      V::store_part(c, bits, V::part(count));
    } else {
      for (int64_t lane = 0; lane < count; ++lane) store(c + lane * f.c.column, bits[lane]);
    }
  }

  template <Access kAccess>
  static DEVMAT_INLINE Vec read(const char* from, int64_t stride, int64_t count) {
    if constexpr (kAccess == Access::kWhole) {
      return widen<V, Out>(load<Bits>(from));
    } else if constexpr (kAccess == Access::kPart) {
      return V::load_part(from, V::part(count));
    } else {
      char elements[sizeof(Bits)] = {};
      for (int64_t lane = 0; lane < count; ++lane) store(elements + lane * kSize, load<Out>(from + lane * stride));
      return widen<V, Out>(load<Bits>(elements));
    }
  }
};

}  // namespace
}  // namespace devmat::cpu
