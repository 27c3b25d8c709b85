#include "interface.hpp"

#include <fnmatch.h>

#include <cstddef>
#include <type_traits>
#include <utility>

#include "devmat/devmat.h"

namespace devmat::test {
namespace {

template <class Result, class... Parameters, size_t... index>
Bits call(Result (*function)(Parameters...), [[maybe_unused]] const Bits* arguments, std::index_sequence<index...>) {
  if constexpr (std::is_void_v<Result>) {
    function(from_bits<Parameters>(arguments[index])...);
    return 0;
  } else {
    return bits_of(function(from_bits<Parameters>(arguments[index])...));
  }
}

template <class Result, class... Parameters>
Bits call(Result (*function)(Parameters...), const Bits* arguments) {
  return call(function, arguments, std::index_sequence_for<Parameters...>());
}

std::string without_prefix(const char* name) { return name + strlen("devmat_"); }

struct Declared {
  const char* type;
  const char* name;
};

Function describe(const char* result, const char* name, std::initializer_list<Declared> parameters,
                  Bits (*caller)(const Bits*)) {
  Function function{result, without_prefix(name), {}, caller};
  for (const Declared& p : parameters) function.parameters.push_back({p.type, p.name, function.name});
  return function;
}

}  // namespace

bool Variable::is(std::initializer_list<const char*> patterns) const {
  const std::string full = owner + "." + name;
  for (const char* pattern : patterns) {
    if (fnmatch(pattern, (strchr(pattern, '.') != nullptr ? full : type).c_str(), 0) == 0) return true;
  }
  return false;
}

const std::vector<Function>& functions() {
#define FIELD(...)
#define FUNCTION(name, result, ...) \
  describe(result, #name, {__VA_ARGS__}, [](const Bits* arguments) { return call(name, arguments); }),
  static const std::vector<Function> all = {
#include "interface.inc"
  };
#undef FUNCTION
#undef FIELD
  return all;
}

const Function* find_function(const std::string& name) {
  for (const Function& function : functions()) {
    if (function.name == name) return &function;
  }
  return nullptr;
}

std::vector<Field> fields_behind(const std::string& type) {
  std::vector<Field> fields;
  const auto add = [&](const char* owner, Declared field, size_t offset, size_t size) {
    if (type != "const " + std::string(owner) + "*") return;
    fields.push_back({{field.type, field.name, without_prefix(owner)}, offset, size});
  };
#define FUNCTION(...)
#define FIELD(owner, name, type) add(#owner, {type, #name}, offsetof(owner, name), sizeof(owner::name));
#include "interface.inc"  // NOLINT(bugprone-sizeof-expression)
  return fields;
}

}  // namespace devmat::test
