// This takes the JSON parser's events and builds no tree: a tree could be many times
// the size of its text, and its destructor allocates.
#define JSON_NO_IO
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/safetensors/safetensors.hpp"

namespace devmat::io {
namespace {

using Json = nlohmann::json;

class HeaderEvents {
 public:
  explicit HeaderEvents(const std::string& json) : json_(json) {}
  Contents take() { return std::move(contents_); }

  bool key(std::string& text) {
    if (depth_ <= 2) (depth_ == 1 ? name_ : key_) = std::move(text);
    return true;
  }

  bool start_object(size_t /*size*/) {
    if (place() == Place::kTensor) {
      require_within(contents_.entries.size() + 1, kMostEntries, "tensors");
      contents_.entries.emplace_back().name = name_;
      offsets_.clear();
      seen_ = 0;
    } else if (place() != Place::kRoot && place() != Place::kMetadata) {
      other();
    }
    return descend();
  }

  bool end_object() {
    --depth_;
    if (place() == Place::kTensor) end_tensor();
    return true;
  }

  bool start_array(size_t /*size*/) {
    if (place() == Place::kShape || place() == Place::kOffsets) {
      note_field();
    } else {
      other();
    }
    return descend();
  }

  bool end_array() {
    --depth_;
    return true;
  }

  bool string(std::string& text) {
    if (place() == Place::kMetadataValue) {
      require_within(contents_.metadata.size() + 1, kMostEntries, "metadata items");
      contents_.metadata.emplace_back(std::move(key_), std::move(text));
    } else if (place() == Place::kDType) {
      note_field();
      contents_.entries.back().stored_dtype = std::move(text);
    } else {
      other();
    }
    return true;
  }

  bool number_unsigned(uint64_t value) {
    if (value > INT64_MAX || (place() != Place::kSize && place() != Place::kOffset)) return other();
    std::vector<int64_t>& list = place() == Place::kSize ? contents_.entries.back().shape : offsets_;
    list.push_back(static_cast<int64_t>(value));
    require_within(list.size(), kMostListedDims, "numbers in a tensor's shape or offsets");
    return true;
  }

  bool null() { return place() == Place::kMetadata || other(); }
  bool boolean(bool /*value*/) { return other(); }
  bool number_integer(int64_t /*value*/) { return other(); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return other(); }
  bool binary(Json::binary_t& /*value*/) { return other(); }

  bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& /*error*/) {
    const size_t end = std::min(position, json_.size());
    const size_t shown = std::min<size_t>(end, 40);
    fail(Status::kFormat, "the safetensors header is not valid JSON, after {} at byte {}; download or save it again",
         quote(json_.substr(end - shown, shown)), end + 8);
  }

 private:
  enum class Place { kRoot, kMetadata, kMetadataValue, kTensor, kDType, kShape, kOffsets, kSize, kOffset, kUnknown };

  // What the next value is.
  Place place() const {
    if (depth_ == 0) return Place::kRoot;
    if (name_ == kMetadataKey) return depth_ == 1 ? Place::kMetadata : Place::kMetadataValue;
    if (depth_ == 1) return Place::kTensor;
    if (key_ == "dtype") return Place::kDType;
    if (key_ == "shape") return depth_ == 2 ? Place::kShape : Place::kSize;
    if (key_ == "data_offsets") return depth_ == 2 ? Place::kOffsets : Place::kOffset;
    return Place::kUnknown;
  }

  [[noreturn]] void refuse(const std::string& what) const {
    fail(Status::kFormat, "the safetensors header is wrong at {}: {}; save the file again", quote(name_), what);
  }

  // A value of a kind that only an unknown field may have.
  bool other() const {
    switch (place()) {
      case Place::kUnknown: return true;
      case Place::kRoot:
      case Place::kMetadata:
      case Place::kTensor: refuse("it must be an object");
      case Place::kMetadataValue:
      case Place::kDType: refuse(format("{} must be a string", quote(key_)));
      default: refuse(format("{} must be a list of whole numbers from 0 to 2^63 - 1", quote(key_)));
    }
  }

  bool descend() {
    require_within(++depth_, kMostNesting, "levels of nesting");
    return true;
  }

  static constexpr uint32_t bit(Place field) { return 1U << static_cast<uint32_t>(field); }

  void note_field() {
    if ((seen_ & bit(place())) != 0) refuse(format("it has {} twice", quote(key_)));
    seen_ |= bit(place());
  }

  void end_tensor() {
    if (seen_ != (bit(Place::kDType) | bit(Place::kShape) | bit(Place::kOffsets))) {
      refuse(R"(it needs "dtype", "shape" and "data_offsets")");
    }
    if (offsets_.size() != 2 || offsets_[0] > offsets_[1]) refuse("its offsets must be a start and a later end");
    contents_.entries.back().extent = plain_extent(offsets_[0], offsets_[1] - offsets_[0]);
  }

  const std::string& json_;
  Contents contents_{Format::kSafetensors, {}, {}};
  int32_t depth_ = 0;
  std::string name_;  // the latest keys at depths 1 and 2
  std::string key_;
  std::vector<int64_t> offsets_;
  uint32_t seen_ = 0;  // the current tensor's fields
};

}  // namespace

Contents parse_safetensors_header(const std::string& json) {
  HeaderEvents events(json);
  Json::sax_parse(json, &events);
  return events.take();
}

}  // namespace devmat::io
