#pragma once

#include <cstdint>
#include <memory>
#include <new>

namespace devmat::blas {

inline constexpr std::align_val_t kBufferAlignment{64};

struct BufferDeleter {
  void operator()(void* data) const { ::operator delete(data, kBufferAlignment); }
};

template <class T>
using Buffer = std::unique_ptr<T, BufferDeleter>;

// Null if there is no memory.
template <class T>
Buffer<T> try_allocate(int64_t count) {
  return Buffer<T>(static_cast<T*>(::operator new(count * sizeof(T), kBufferAlignment, std::nothrow)));
}

}  // namespace devmat::blas
