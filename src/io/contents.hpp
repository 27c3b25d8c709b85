#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/math/weight_format.hpp"
#include "core/tensor.hpp"

// What the file formats share.
namespace devmat::io {

enum class Format : int32_t { kNpy = 1, kNpz = 2, kSafetensors = 3, kGguf = 4 };

// Each is far above what real models need. docs/files.md states them.
inline constexpr int64_t kMostIndexBytes =
    100'000'000;  // a safetensors or GGUF header, a shard index or a zip directory
inline constexpr int64_t kMostNpyHeaderBytes = 65'535;
inline constexpr size_t kMostEntries = 1'000'000;  // tensors, and metadata items
inline constexpr size_t kMostListedDims = 64;
inline constexpr int32_t kMostNesting = 32;

using Metadata = std::vector<std::pair<std::string, std::string>>;

// A GGUF file's metadata item, or an array inside one. Its items are numbers, strings or arrays.
struct TypedValue {
  std::optional<DType> dtype;  // of numbers
  bool is_array = false;
  int64_t length = 1;
  std::vector<char> bytes;      // the numbers; or the strings, each followed by a NUL
  std::vector<int64_t> starts;  // of each string, and then the end of the last
  std::vector<int32_t> arrays;  // places in Contents::values
};

// A run of a file's bytes: all of a .npy, a member of a zip, or one tensor of a .safetensors.
struct Extent {
  int64_t offset = 0;
  int64_t stored_bytes = 0;
  int64_t bytes = 0;  // once inflated
  bool deflated = false;
  std::optional<uint32_t> crc;
};

inline Extent plain_extent(int64_t offset, int64_t bytes) { return {offset, bytes, bytes, false, std::nullopt}; }

// Why a tensor cannot be loaded, though its neighbours may be.
struct Problem {
  bool damage;  // or else it is valid, but beyond devmat
  std::string text;
};

// A tensor in a file.
struct Entry {
  std::string name;
  std::string stored_dtype;
  std::optional<DType> dtype;
  std::optional<WeightFormat> blocks;  // in place of a dtype, if it is quantised
  std::vector<int64_t> shape;
  std::optional<Problem> problem;
  bool column_major = false;
  bool big_endian = false;
  int32_t source = 0;  // which shard holds it
  Extent extent;
  int64_t start = 0;  // of the elements, within the extent
  int64_t bytes = 0;
};

struct Contents {
  Format format;
  std::vector<Entry> entries;
  Metadata metadata;
  std::vector<TypedValue> values = {};  // for GGUF: one for each metadata item, then the arrays inside those
};

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

// The bytes that the shape needs, in its dtype or else as float32. Sets its problem if it has too many dimensions.
int64_t measure(Entry& entry);

// Refuses `count` of something past the most that a file may have. `what` is a plural.
void require_within(uint64_t count, uint64_t most, const char* what);

}  // namespace devmat::io
