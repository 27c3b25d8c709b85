#pragma once

#include <optional>

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

// A file's metadata in its own type: one item or an array of them, which are numbers, strings or arrays. It keeps the
// file open. Asking for an item that it does not have is an Error.
class MetadataValue {
 public:
  MetadataValue(std::shared_ptr<devmat_file> file, int32_t index) noexcept : file_(std::move(file)), index_(index) {}

  bool is_array() const noexcept { return devmat_file_metadata_length(file_.get(), index_) >= 0; }
  int64_t size() const noexcept { return is_array() ? devmat_file_metadata_length(file_.get(), index_) : 1; }
  // Of numbers.
  std::optional<DType> dtype() const noexcept {
    const devmat_dtype code = devmat_file_metadata_dtype(file_.get(), index_);
    return code != 0 ? std::optional(static_cast<DType>(code)) : std::nullopt;
  }
  bool has_strings() const noexcept { return devmat_file_metadata_string(file_.get(), index_, 0) != nullptr; }

  // Converted to T, as by static_cast.
  template <class T = double>
  T number(int64_t item = 0) const {
    require(dtype() && item >= 0 && item < size(), "number", item);
    const auto read = [&](auto stored) {
      return static_cast<T>(
          static_cast<const decltype(stored)*>(devmat_file_metadata_numbers(file_.get(), index_))[item]);
    };
    switch (devmat_file_metadata_dtype(file_.get(), index_)) {
      case DEVMAT_FLOAT32: return read(float{});
      case DEVMAT_FLOAT64: return read(double{});
      case DEVMAT_INT8: return read(int8_t{});
      case DEVMAT_INT16: return read(int16_t{});
      case DEVMAT_INT32: return read(int32_t{});
      case DEVMAT_INT64: return read(int64_t{});
      case DEVMAT_UINT16: return read(uint16_t{});
      case DEVMAT_UINT32: return read(uint32_t{});
      case DEVMAT_UINT64: return read(uint64_t{});
      default: return read(uint8_t{});
    }
  }

  std::string string(int64_t item = 0) const {
    const char* text = devmat_file_metadata_string(file_.get(), index_, item);
    require(text != nullptr, "string", item);
    return {text, static_cast<size_t>(devmat_file_metadata_string_bytes(file_.get(), index_, item))};
  }

  MetadataValue array(int64_t item) const {
    const int32_t index = devmat_file_metadata_array(file_.get(), index_, item);
    require(index != 0, "array", item);
    return {file_, index};
  }

 private:
  void require(bool holds, const char* kind, int64_t item) const {
    if (holds) return;
    const char* key = devmat_file_metadata_key(file_.get(), index_);
    throw Error(DEVMAT_ERROR_NOT_FOUND, std::string("metadata: ") + (key != nullptr ? key : "the array") + " has no " +
                                            kind + " as item " + std::to_string(item));
  }

  std::shared_ptr<devmat_file> file_;
  int32_t index_;
};

}  // namespace v1
}  // namespace devmat
