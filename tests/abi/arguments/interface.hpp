// The C interface as data, so that one piece of code can call every function.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <vector>

namespace devmat::test {

// Any argument, field or result, in the first bytes.
using Bits = uint64_t;

template <class T>
Bits bits_of(T value) {
  Bits bits = 0;
  memcpy(&bits, &value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): of a pointer too
  return bits;
}

template <class T>
T from_bits(Bits bits) {
  T value;
  memcpy(&value, &bits, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

// A parameter, a field or an array's element.
struct Variable {
  std::string type;
  std::string name;
  std::string owner = {};  // its function or struct, without "devmat_"

  // Whether "owner.name", or the type, matches one of the shell patterns.
  bool is(std::initializer_list<const char*> patterns) const;
};

struct Function {
  std::string result;
  std::string name;  // without "devmat_"
  std::vector<Variable> parameters;
  Bits (*call)(const Bits* arguments);
};

struct Field {
  Variable variable;
  size_t offset;
  size_t size;
};

const std::vector<Function>& functions();
// Null if there is none.
const Function* find_function(const std::string& name);
// Those of the struct that a pointer type leads to; none if it is anything else.
std::vector<Field> fields_behind(const std::string& type);

}  // namespace devmat::test
