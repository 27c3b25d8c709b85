#include "io/print/print.hpp"

#include "handles.hpp"

using namespace devmat;
using namespace devmat::capi;

devmat_status devmat_tensor_to_string(const devmat_tensor* t, devmat_stream* stream, char** out) {
  return produce(out, [&] { return io::format_tensor(get(t, "t"), get_optional(stream)); });
}
