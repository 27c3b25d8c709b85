#include "json.hpp"

#include <nlohmann/json.hpp>

namespace devmat::cli {

struct Json::Value {  // NOLINT(bugprone-exception-escape): the library's destructor allocates
  nlohmann::json json;
};

Json::Json() : value_(std::make_unique<Value>()) {}
Json::Json(const std::string& text) : Json() { value_->json = text; }
Json::Json(int64_t number) : Json() { value_->json = number; }
Json::Json(uint64_t number) : Json() { value_->json = number; }
Json::Json(double number) : Json() { value_->json = number; }
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json Json::boolean(bool value) {
  Json result;
  result.value_->json = value;
  return result;
}

Json Json::array() {
  Json result;
  result.value_->json = nlohmann::json::array();
  return result;
}

Json Json::object() {
  Json result;
  result.value_->json = nlohmann::json::object();
  return result;
}

void Json::push(Json item) { value_->json.push_back(std::move(item.value_->json)); }

void Json::set(const std::string& key, Json item) { value_->json[key] = std::move(item.value_->json); }

std::string Json::dump() const { return value_->json.dump(2, ' ', true, nlohmann::json::error_handler_t::replace); }

}  // namespace devmat::cli
