// A caller's structs, which may come from earlier or later headers than ours.
#pragma once

#include <cstddef>

#include "guard.hpp"

namespace devmat::capi {

// What stays true of a struct while it grows.
struct StructOrigin {
  const char* name;
  size_t first_size;  // in the release that added it
};

template <class Struct>
inline constexpr StructOrigin kOrigin = Struct::is_not_listed_below;

#define DEVMAT_FIRST_ENDED_WITH(Struct, field)                         \
  template <>                                                          \
  inline constexpr StructOrigin kOrigin<Struct> {                      \
#Struct, offsetof(Struct, field) + sizeof(decltype(Struct::field)) \
  }
// NOLINTBEGIN(bugprone-sizeof-expression): the size of a pointer is what is meant
DEVMAT_FIRST_ENDED_WITH(devmat_communicator, release);
DEVMAT_FIRST_ENDED_WITH(devmat_data, describe);
DEVMAT_FIRST_ENDED_WITH(devmat_fit_options, context);
DEVMAT_FIRST_ENDED_WITH(devmat_group_options, reserved);
DEVMAT_FIRST_ENDED_WITH(devmat_layer_options, reserved);
DEVMAT_FIRST_ENDED_WITH(devmat_optimizer, epsilon);
DEVMAT_FIRST_ENDED_WITH(devmat_save_options, reserved);
DEVMAT_FIRST_ENDED_WITH(devmat_trainer_options, group);
// NOLINTEND(bugprone-sizeof-expression)

void read_struct(const StructOrigin& origin, const void* theirs, void* ours, size_t our_size);
void write_struct(const StructOrigin& origin, const void* ours, size_t our_size, void* theirs, size_t their_size);

// A copy, with 0 in the fields that the caller's lacks. Fields that ours lacks must be 0.
template <class Struct>
Struct get_struct(const Struct* given, const char* name) {
  Struct copy{};
  read_struct(kOrigin<Struct>, non_null(given, name), &copy, sizeof(copy));
  if constexpr (requires { copy.reserved; }) {
    if (copy.reserved != 0) {
      fail(Status::kInvalidArgument, "reserved is {} in {}; set the struct to zeros first", copy.reserved, name);
    }
  }
  return copy;
}

// Fills the `size` bytes of the caller's struct, with 0 in the fields that ours lacks.
template <class Struct>
void give_struct(const Struct& value, size_t size, Struct* out) {
  write_struct(kOrigin<Struct>, &value, sizeof(value), non_null(out, "out"), size);
}

}  // namespace devmat::capi
