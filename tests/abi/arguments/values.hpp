// The values that are passed, chosen by a variable's name and type. Both functions throw for a variable that they do
// not know, so that a new function or field fails the test until it is covered.
#pragma once

#include <functional>

#include "call.hpp"

namespace devmat::test {

// Together, these make each call succeed.
Bits valid_value(const Variable& variable, Call& call);

// Some values are only looked at beside certain others. Sets those.
void make_it_matter(const Variable& variable, Call& call);

enum class Outcome { kRefused, kAccepted, kEither };

struct HostileValue {
  std::string name;
  Outcome expected;
  std::function<Bits(Call&)> make;
};

std::vector<HostileValue> hostile_values(const Variable& variable);

}  // namespace devmat::test
