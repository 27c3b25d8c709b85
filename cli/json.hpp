#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace devmat::cli {

// A JSON value to be written. It hides nlohmann/json, so that only json.cpp compiles that.
class Json {
 public:
  Json();  // null
  Json(const std::string& text);
  Json(int64_t number);
  Json(uint64_t number);
  Json(double number);
  static Json boolean(bool value);
  static Json array();
  static Json object();
  Json(Json&& other) noexcept;
  ~Json();

  void push(Json item);
  void set(const std::string& key, Json item);

  // Indented, with sorted keys, and in printable ASCII whatever the strings hold.
  std::string dump() const;

 private:
  struct Value;
  std::unique_ptr<Value> value_;
};

}  // namespace devmat::cli
