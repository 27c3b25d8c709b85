// As for a header, this takes the parser's events and builds no tree.
#define JSON_NO_IO
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/safetensors/shards.hpp"

namespace devmat::io {
namespace {

class IndexEvents {
 public:
  explicit IndexEvents(const std::string& json) : json_(json) {}

  ShardIndex take() {
    if (has_map_) return std::move(index_);
    fail(Status::kFormat,
         R"(the file is JSON with no "weight_map"; open the model's .safetensors, or its .safetensors.index.json)");
  }

  bool key(std::string& text) {
    if (depth_ <= 2) (depth_ == 1 ? section_ : key_) = std::move(text);
    return true;
  }
  bool start_object(size_t /*size*/) {
    if (depth_ != 1 || section_ != "weight_map") return open();
    has_map_ = true;
    ++depth_;
    return true;
  }
  bool start_array(size_t /*size*/) {
    if (depth_ == 1 && section_ == "metadata") section_.clear();
    return open();
  }
  bool end_object() { return --depth_ >= 0; }
  bool end_array() { return --depth_ >= 0; }

  bool string(std::string& text) {
    if (depth_ != 2 || section_ != "weight_map") return plain(text);
    require_within(index_.weight_map.size() + 1, kMostEntries, "tensors");
    index_.weight_map.emplace_back(key_, std::move(text));
    return true;
  }
  bool number_unsigned(uint64_t value) { return plain(std::to_string(value)); }
  bool number_integer(int64_t value) { return plain(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) { return plain(text); }
  bool boolean(bool value) { return plain(value ? "true" : "false"); }
  bool null() const { return outside_map(); }
  bool binary(nlohmann::json::binary_t& /*value*/) const { return outside_map(); }

  bool parse_error(size_t position, const std::string& /*token*/, const nlohmann::json::exception& /*error*/) {
    const size_t end = std::min(position, json_.size());
    const size_t shown = std::min<size_t>(end, 40);
    fail(Status::kFormat,
         "the file starts like a sharded model's index, but is not valid JSON after {} at byte {}; download it again",
         quote(json_.substr(end - shown, shown)), end);
  }

 private:
  bool outside_map() const {
    if (section_ != "weight_map") return true;
    fail(Status::kFormat, R"(the index's "weight_map" must be an object that gives a file's name for each tensor)");
  }
  bool open() {
    require_within(++depth_, kMostNesting, "levels of nesting");
    return outside_map();
  }
  bool plain(const std::string& text) {
    if (depth_ == 2 && section_ == "metadata") {
      require_within(index_.metadata.size() + 1, kMostEntries, "metadata items");
      index_.metadata.emplace_back(key_, text);
    }
    return outside_map();
  }

  const std::string& json_;
  ShardIndex index_;
  bool has_map_ = false;
  int32_t depth_ = 0;
  std::string section_;  // the latest keys at depths 1 and 2
  std::string key_;
};

}  // namespace

ShardIndex parse_shard_index(const std::string& json) {
  IndexEvents events(json);
  nlohmann::json::sax_parse(json, &events);
  return events.take();
}

}  // namespace devmat::io
