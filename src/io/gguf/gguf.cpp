#include "io/gguf/gguf.hpp"

#include <bit>

#include "core/error.hpp"
#include "io/dtype_names.hpp"
#include "io/gguf/cursor.hpp"

namespace devmat::io {
namespace gguf {
namespace {

// Sizes are given only for blocks that devmat lacks, so that those can be listed.
struct TensorType {
  uint32_t code;
  std::string_view name;
  int64_t weights = 1;
  int64_t bytes = 0;
};

constexpr TensorType kTensorTypes[] = {{0, "F32"},
                                       {1, "F16"},
                                       {2, "Q4_0"},
                                       {3, "Q4_1", 32, 20},
                                       {6, "Q5_0"},
                                       {7, "Q5_1"},
                                       {8, "Q8_0"},
                                       {9, "Q8_1"},
                                       {10, "Q2_K", 256, 84},
                                       {11, "Q3_K", 256, 110},
                                       {12, "Q4_K"},
                                       {13, "Q5_K"},
                                       {14, "Q6_K"},
                                       {15, "Q8_K", 256, 292},
                                       {16, "IQ2_XXS", 256, 66},
                                       {17, "IQ2_XS", 256, 74},
                                       {18, "IQ3_XXS", 256, 98},
                                       {19, "IQ1_S", 256, 50},
                                       {20, "IQ4_NL", 32, 18},
                                       {21, "IQ3_S", 256, 110},
                                       {22, "IQ2_S", 256, 82},
                                       {23, "IQ4_XS", 256, 136},
                                       {24, "I8"},
                                       {25, "I16"},
                                       {26, "I32"},
                                       {27, "I64"},
                                       {28, "F64"},
                                       {29, "IQ1_M", 256, 56},
                                       {30, "BF16"},
                                       {31, "Q4_0_4_4", 32, 18},
                                       {32, "Q4_0_4_8", 32, 18},
                                       {33, "Q4_0_8_8", 32, 18},
                                       {34, "TQ1_0", 256, 54},
                                       {35, "TQ2_0", 256, 66},
                                       {39, "MXFP4", 32, 17},
                                       {40, "NVFP4", 64, 36},
                                       {41, "Q1_0", 128, 18},
                                       {42, "Q2_0"},
                                       {43, "F8_E4M3"}};

template <class... Args>
[[noreturn]] void refuse_damaged(FormatString<Args...> what, const Args&... args) {
  fail(Status::kFormat, "the header is damaged: {}; download the file again", devmat::format(what, args...));
}

void check_version(uint32_t version) {
  if (version == 2 || version == 3) return;
  if (version == 2U << 24 || version == 3U << 24) {
    fail(Status::kFormat, "the file is a big-endian GGUF; convert it with `gguf-convert-endian FILE little`");
  }
  fail(Status::kFormat, "the file is GGUF version {}, and devmat reads 2 and 3; convert the model again", version);
}

uint64_t alignment_of(const Contents& contents) {
  for (size_t i = 0; i < contents.metadata.size(); ++i) {
    if (contents.metadata[i].first != "general.alignment") continue;
    const TypedValue& value = contents.values[i];
    uint32_t alignment = 0;
    if (value.dtype == DType::kUInt32 && !value.is_array) memcpy(&alignment, value.bytes.data(), sizeof(alignment));
    if (std::has_single_bit(alignment)) return alignment;
    refuse_damaged("general.alignment is {}, not a uint32 power of 2", quote(contents.metadata[i].second));
  }
  return 32;
}

// Sets all that follows from the type. The bytes stay 0 where its size is not known.
void set_type(Entry& entry, uint32_t code) {
  const auto* known = std::ranges::find(kTensorTypes, code, &TensorType::code);
  TensorType type = known != std::end(kTensorTypes) ? *known : TensorType{code, ""};
  entry.stored_dtype = type.name.empty() ? format("type {}", code) : type.name;
  for (const DTypeNames& names : kDTypeNames) {
    if (type.name == names.safetensors) entry.dtype = names.dtype;  // the two formats use the same words
  }
  entry.bytes = measure(entry);
  if (entry.dtype) return;

  const auto blocks = static_cast<WeightFormat>(kBlockFormatBase + (type.name.empty() ? 0 : code));
  if (to_string(blocks) != nullptr) {
    entry.blocks = blocks;
    type.weights = block_weights(blocks);
    type.bytes = block_bytes(blocks);
  } else {
    entry.problem = {false, format("devmat lacks {}; use a file in Q4_0, Q4_K_M, Q5_K_M, Q6_K, Q8_0 or a float type",
                                   entry.stored_dtype)};
  }
  const int64_t row = entry.shape.empty() ? 1 : entry.shape.back();
  if (row % type.weights != 0) {
    refuse_damaged("{} has rows of {}, but {} comes in blocks of {}", quote(entry.name), row, type.name, type.weights);
  }
  entry.bytes = entry.bytes / item_size(DType::kFloat32) / type.weights * type.bytes;
}

Entry read_entry(Cursor& cursor, uint64_t alignment) {
  Entry entry;
  entry.name = cursor.text();
  const auto ndim = cursor.number<uint32_t>();
  require_within(ndim, kMostListedDims, "dimensions of a tensor");
  entry.shape.resize(ndim);
  for (uint32_t d = ndim; d-- > 0;) {  // the file has the innermost first
    entry.shape[d] = cursor.number<int64_t>();
    if (entry.shape[d] < 0) refuse_damaged("{} has a size of {}", quote(entry.name), entry.shape[d]);
  }
  set_type(entry, cursor.number<uint32_t>());
  const auto offset = cursor.number<int64_t>();
  if (offset < 0 || offset % alignment != 0) {
    refuse_damaged("{} has offset {}, with an alignment of {}", quote(entry.name), offset, alignment);
  }
  entry.extent = plain_extent(offset, entry.bytes);
  return entry;
}

void place_entries(const Source& source, uint64_t start, std::vector<Entry>& entries) {
  std::vector<Entry*> order;
  for (Entry& entry : entries) {
    if (std::ranges::count(entry.shape, 0) > 0) {
      entry.extent.offset = 0;  // it may lie in padding that was never written
      continue;
    }
    source.require(start + entry.extent.offset, entry.bytes);
    entry.extent.offset += static_cast<int64_t>(start);
    order.push_back(&entry);
  }
  std::ranges::sort(order, std::greater(), [](const Entry* entry) { return entry->extent.offset; });
  int64_t next = source.size();
  for (Entry* entry : order) {
    if (entry->bytes == 0) entry->bytes = next - entry->extent.offset;
    if (entry->extent.offset + entry->bytes > next)
      refuse_damaged("{} overlaps another tensor at byte {}", quote(entry->name), next);
    next = entry->extent.offset;
  }
}

}  // namespace
}  // namespace gguf

Contents read_gguf(const Source& source) {
  constexpr uint64_t kLeastEntryBytes = 24;
  constexpr uint64_t kLeastItemBytes = 13;
  gguf::Cursor cursor(source);
  cursor.bytes(kGgufMagic.size());
  gguf::check_version(cursor.number<uint32_t>());
  const auto tensors = cursor.number<uint64_t>();
  const auto items = cursor.number<uint64_t>();
  require_within(tensors, kMostEntries, "tensors");
  require_within(items, kMostEntries, "metadata items");
  cursor.require(tensors * kLeastEntryBytes + items * kLeastItemBytes, 1);

  Contents contents{Format::kGguf, {}, {}};
  gguf::read_metadata(cursor, items, contents);
  const uint64_t alignment = gguf::alignment_of(contents);
  for (uint64_t i = 0; i < tensors; ++i) contents.entries.push_back(gguf::read_entry(cursor, alignment));
  gguf::place_entries(source, (cursor.position() + alignment - 1) / alignment * alignment, contents.entries);
  return contents;
}

}  // namespace devmat::io
