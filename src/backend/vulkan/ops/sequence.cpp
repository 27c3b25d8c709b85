#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {

void execute(const Job& job, const Arange& arange) {
  const bool wide = is_float(arange.dtype) && job.card.has_float64();
  Launch launch(job, "arange", variant_for(wide ? DType::kFloat64 : arange.dtype), arange.dtype);
  launch.add(arange.data, arange.size, arange.dtype);
  const auto low = [&](double x) { return wide ? 0.0 : x - static_cast<float>(x); };
  if (is_float(arange.dtype)) {
    launch.add(arange.start, low(arange.start), arange.step, low(arange.step));
  } else {
    launch.add(arange.integer_start, 0, arange.integer_step, 0);
  }
  launch.run_over(arange.size);
}

void execute(const Job& job, const Random& random) {
  Launch(job, "random", variant_for(random.dtype), random.dtype, random.normal)
      .add(random.data, random.size, random.seed, random.first_counter(), random.counters(),
           random.offset % random.per_counter(), random.shift, random.scale, random.most)
      .run_over(random.counters(), 256);
}

}  // namespace devmat::vulkan
