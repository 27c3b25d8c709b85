#include <cstdlib>

#include "handles.hpp"

using namespace devmat;

// The headers spell the constants out for people and binding generators; the core's lists must agree.
#define DEVMAT_X(id, abi, value) static_assert(DEVMAT_ERROR_##abi == value);
DEVMAT_STATUSES(DEVMAT_X)
#undef DEVMAT_X
#define DEVMAT_X(id, T, name, abi, value) static_assert(DEVMAT_##abi == value);
DEVMAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
static_assert(DEVMAT_MAX_DIMS == kMaxDims);

const char* devmat_status_name(devmat_status status) {
  switch (status) {
    case DEVMAT_OK: return "DEVMAT_OK";
#define DEVMAT_X(id, abi, value) \
  case value: return "DEVMAT_ERROR_" #abi;
      DEVMAT_STATUSES(DEVMAT_X)
#undef DEVMAT_X
    default: return "unknown";
  }
}

void devmat_string_release(char* text) { std::free(text); }

const char* devmat_version(void) { return DEVMAT_VERSION_TEXT; }

int32_t devmat_abi_version(void) { return DEVMAT_ABI_VERSION; }

const char* devmat_dtype_name(devmat_dtype dtype) {
  const char* name = to_string(static_cast<DType>(dtype));
  return name != nullptr ? name : "unknown";
}

size_t devmat_dtype_size(devmat_dtype dtype) { return item_size(static_cast<DType>(dtype)); }
