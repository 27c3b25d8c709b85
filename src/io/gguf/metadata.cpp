#include "core/error.hpp"
#include "io/gguf/cursor.hpp"

namespace devmat::io::gguf {
namespace {

constexpr uint32_t kString = 8;
constexpr uint32_t kArray = 9;
constexpr std::optional<DType> kValueTypes[] = {
    DType::kUInt8, DType::kInt8, DType::kUInt16, DType::kInt16,  DType::kUInt32, DType::kInt32,  DType::kFloat32,
    DType::kBool,  std::nullopt, std::nullopt,   DType::kUInt64, DType::kInt64,  DType::kFloat64};

class ValueReader {
 public:
  ValueReader(Cursor& cursor, const std::string& key, std::vector<TypedValue>& values)
      : cursor_(cursor), key_(key), values_(values) {}

  TypedValue read(uint32_t type, int32_t depth) {  // NOLINT(misc-no-recursion): the depth is bounded
    require_within(depth, kMostNesting, "levels of nesting");
    TypedValue value;
    value.is_array = type == kArray;
    if (value.is_array) type = cursor_.number<uint32_t>();
    if (type >= std::size(kValueTypes)) {
      fail(Status::kFormat,
           "the header is damaged: {} has type {}, which GGUF does not define; download the file again", quote(key_),
           type);
    }
    value.dtype = kValueTypes[type];
    const uint64_t length = value.is_array ? cursor_.number<uint64_t>() : 1;
    cursor_.require(length, value.dtype ? item_size(*value.dtype) : sizeof(uint64_t));
    value.length = static_cast<int64_t>(length);
    if (value.dtype) {
      append(value, cursor_.bytes(length * item_size(*value.dtype)));
      if (value.dtype == DType::kBool)
        std::ranges::replace_if(
            value.bytes, [](char byte) { return byte != 0; }, 1);
    } else if (type == kString) {
      value.starts.push_back(0);
      for (uint64_t i = 0; i < length; ++i) {
        append(value, cursor_.text());
        value.bytes.push_back('\0');
        value.starts.push_back(std::ssize(value.bytes));
      }
    } else {
      for (uint64_t i = 0; i < length; ++i) {
        values_.push_back(read(kArray, depth + 1));
        require_within(values_.size(), kMostEntries, "metadata items");
        value.arrays.push_back(static_cast<int32_t>(values_.size() - 1));
      }
    }
    return value;
  }

 private:
  static void append(TypedValue& value, std::string_view bytes) {
    value.bytes.insert(value.bytes.end(), bytes.begin(), bytes.end());
  }

  Cursor& cursor_;
  const std::string& key_;
  std::vector<TypedValue>& values_;
};

std::string as_text(const TypedValue& value) {
  if (value.is_array) {
    return format("{}[{}]",
                  value.dtype            ? to_string(*value.dtype)
                  : value.starts.empty() ? "array"
                                         : "string",
                  value.length);
  }
  if (!value.dtype) return {value.bytes.begin(), value.bytes.end() - 1};
  return visit_dtype(*value.dtype, [&](auto item) {
    memcpy(&item, value.bytes.data(), sizeof(item));
    return format("{}", static_cast<Compute<decltype(item)>>(item));
  });
}

}  // namespace

void read_metadata(Cursor& cursor, uint64_t count, Contents& contents) {
  contents.values.resize(count);
  for (uint64_t i = 0; i < count; ++i) {
    const std::string key(cursor.text());
    TypedValue value = ValueReader(cursor, key, contents.values).read(cursor.number<uint32_t>(), 1);
    contents.metadata.emplace_back(key, as_text(value));
    contents.values[i] = std::move(value);
  }
}

}  // namespace devmat::io::gguf
