#include "io/safetensors/safetensors.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "io/dtype_names.hpp"
#include "io/elements.hpp"
#include "io/text.hpp"

namespace devmat::io {
namespace {

constexpr int64_t kLengthBytes = 8;

void check_dtype_and_size(Entry& entry) {
  require_text(entry.stored_dtype, "dtype", Status::kFormat);
  for (const DTypeNames& names : kDTypeNames) {
    if (entry.stored_dtype == names.safetensors) entry.dtype = names.dtype;
  }
  entry.bytes = entry.dtype ? measure(entry) : entry.extent.bytes;
  if (!entry.dtype) {
    entry.problem = {false, format("its dtype {} is one that devmat lacks; save it as bfloat16 or float32 instead",
                                   quote(entry.stored_dtype))};
  } else if (entry.bytes != entry.extent.bytes) {
    fail(Status::kFormat, "the header is damaged: the shape and dtype of {} need {} bytes, but its offsets span {}",
         quote(entry.name), entry.bytes, entry.extent.bytes);
  }
}

// The format forbids gaps, so that a file cannot be something else as well.
void check_coverage(const std::vector<Entry>& entries, int64_t start, int64_t end) {
  std::vector<const Entry*> order;
  order.reserve(entries.size());
  for (const Entry& entry : entries) order.push_back(&entry);
  std::sort(order.begin(), order.end(), [](const Entry* a, const Entry* b) {
    return std::pair(a->extent.offset, a->bytes) < std::pair(b->extent.offset, b->bytes);
  });
  const auto require_next = [&](int64_t offset) {
    if (offset == start) return;
    fail(Status::kFormat, "the file is damaged: bytes {} to {} belong to no tensor; download or save it again", start,
         offset);
  };
  for (const Entry* entry : order) {
    if (entry->extent.offset < start) {
      fail(Status::kFormat, "the header is damaged: {} overlaps another tensor at byte {}; download or save it again",
           quote(entry->name), entry->extent.offset);
    }
    require_next(entry->extent.offset);
    start += entry->bytes;
  }
  require_next(end);
}

// Wider elements go first, so that every tensor is aligned for readers that map the file.
std::vector<size_t> data_order(std::span<const NamedTensor> tensors) {
  std::vector<size_t> order;
  for (int32_t width = 8; width > 0; width /= 2) {
    for (size_t i = 0; i < tensors.size(); ++i) {
      if (item_size(tensors[i].tensor.dtype()) == width) order.push_back(i);
    }
  }
  return order;
}

void add_item(std::string& list, const std::string& item) { list += (list.empty() ? "" : ",") + item; }

std::string describe(const NamedTensor& named, int64_t offset) {
  if (named.name == kMetadataKey) {
    fail(Status::kInvalidArgument, "safetensors reserves the name {}; rename that tensor", quote(named.name));
  }
  std::string shape;
  for (const int64_t size : named.tensor.shape()) add_item(shape, std::to_string(size));
  return format(R"({}:{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})", json_string(named.name),
                names_of(named.tensor.dtype()).safetensors, shape, offset, offset + named.tensor.bytes());
}

std::string make_header(std::span<const NamedTensor> tensors, const Metadata& metadata) {
  std::vector<int64_t> offsets(tensors.size());
  int64_t end = 0;
  for (const size_t i : data_order(tensors)) {
    offsets[i] = end;
    if (__builtin_add_overflow(end, tensors[i].tensor.bytes(), &end)) {
      fail(Status::kShape, "the tensors' sizes in bytes add up to more than 63 bits; save fewer");
    }
  }
  std::string items;
  for (const auto& [key, value] : metadata) add_item(items, json_string(key) + ':' + json_string(value));
  if (!items.empty()) items = format(R"("{}":{{{}}})", kMetadataKey, items);
  for (size_t i = 0; i < tensors.size(); ++i) add_item(items, describe(tensors[i], offsets[i]));
  std::string json = '{' + items + '}';
  json.append(-json.size() % 8, ' ');
  require_within(json.size(), kMostIndexBytes, "bytes of safetensors header");
  std::string length;
  put_number(length, json.size(), kLengthBytes);
  return length + json;
}

}  // namespace

Contents read_safetensors(const Source& source) {
  uint64_t length = 0;
  source.read(0, &length, kLengthBytes);
  require_within(length, kMostIndexBytes, "bytes of safetensors header");
  Contents contents = parse_safetensors_header(source.read(kLengthBytes, length));
  const uint64_t start = kLengthBytes + length;
  for (Entry& entry : contents.entries) {
    check_dtype_and_size(entry);
    source.require(start + entry.extent.offset, entry.bytes);
    entry.extent.offset += static_cast<int64_t>(start);
  }
  check_coverage(contents.entries, static_cast<int64_t>(start), source.size());
  return contents;
}

void write_safetensors(const std::string& path, std::span<const NamedTensor> tensors, const Metadata& metadata,
                       Stream* stream) {
  const std::string header = make_header(tensors, metadata);
  os::ReplacementFile file(path);
  file.append(header);
  for (const size_t i : data_order(tensors)) {
    write_elements(tensors[i].tensor, stream, [&](const void* data, int64_t bytes) { file.append(data, bytes); });
  }
  file.commit();
}

}  // namespace devmat::io
