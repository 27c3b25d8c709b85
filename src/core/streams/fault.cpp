#include "core/streams/fault.hpp"

#include "core/error.hpp"

namespace devmat {

void report(const Fault& fault) {
  if (fault.kind == Fault::kWeight) {
    fail(Status::kInvalidArgument,
         "cannot quantise row {} of the weight: the 32 values from column {} include NaN, infinity, or one too large "
         "for "
         "a float16 scale",
         fault.value, fault.limit);
  }
  if (fault.kind == Fault::kLabel) {
    fail(Status::kIndex, "label {} is outside the {} classes; labels run from 0 to {}", fault.value, fault.limit,
         fault.limit - 1);
  }
  if (fault.kind == Fault::kLength) {
    fail(Status::kIndex, "a length of {} is out of range for attention over {} keys", fault.value, fault.limit);
  }
  fail(Status::kIndex, "index {} is out of range for {} {} rows", fault.value,
       fault.kind == Fault::kRowWrite ? "writing to" : "gathering from", fault.limit);
}

}  // namespace devmat
