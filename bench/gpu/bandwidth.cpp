// Kernels that only move memory, beside the driver's own copy. Each is charged for the bytes that it must read and
// write.
#include <cstdio>

#include "timing.hpp"

namespace bench {
namespace {

struct Case {
  const char* name;
  double passes;  // bytes moved, in units of one float32 operand
  Call call;
};

}  // namespace

void compare_bandwidth(const Setup& setup, double target,
                       const std::function<Call(const devmat::Tensor&, const devmat::Tensor&)>& copy_of) {
  using namespace devmat;
  const int64_t n = setup.small ? 64 : 8192;  // 256 MiB an operand: beyond any card's cache
  const Stream& stream = setup.stream;
  const Tensor x = normal(0, 1, 1, {n, n}, DType::float32, setup.device, stream);
  const Tensor y = normal(0, 1, 2, {n, n}, DType::float32, setup.device, stream);
  const Tensor out = empty({n, n}, DType::float32, setup.device, stream);
  const Tensor half = empty({n, n}, DType::float16, setup.device, stream);
  const Tensor line = empty({n}, DType::float32, setup.device, stream);
  const Tensor scalar = empty({}, DType::float32, setup.device, stream);
  const Tensor row = y.select(0, 0);
  const Tensor transposed = x.transpose();
  const Tensor left_half = out.slice(1, 0, n / 2);
  const Tensor right_half = x.slice(1, n / 2, n);
  const Tensor halves = cast(x, DType::float16, stream);
  const Tensor half_line = empty({n}, DType::float16, setup.device, stream);
  const Tensor short_rows = x.reshape({-1, 1024});
  const Tensor flat = x.reshape({-1});
  const Tensor long_rows = flat.slice(0, 0, setup.small ? 64 * 50 : 64 * 50'000).reshape({64, -1});
  const double long_share = static_cast<double>(long_rows.size()) / static_cast<double>(x.size());
  const Tensor labels = zeros({64}, DType::int64, setup.device, stream);
  const nn::Model layer_norm = nn::LayerNorm(long_rows.shape()[1]).to(setup.device, stream);

  const Call copy = copy_of(out, x);
  const Case cases[] = {
      {"fill", 1, [&] { out.fill(1.5, stream); }},
      {"copy of a slice", 1, [&] { left_half.copy_from(right_half, stream); }},
      {"transpose", 2, [&] { out.copy_from(transposed, stream); }},
      {"cast to float16", 1.5, [&] { cast_into(x, half, stream); }},
      {"add", 3, [&] { binary_into(DEVMAT_BINARY_ADD, x, y, out, stream); }},
      {"add a row", 2, [&] { binary_into(DEVMAT_BINARY_ADD, x, row, out, stream); }},
      {"exp", 2, [&] { unary_into(DEVMAT_UNARY_EXP, x, out, stream); }},
      {"sum", 1, [&] { reduce_into(DEVMAT_REDUCE_SUM, x, {}, scalar, stream); }},
      {"sum of each row", 1, [&] { reduce_into(DEVMAT_REDUCE_SUM, x, 1, line, stream); }},
      {"sum of each column", 1, [&] { reduce_into(DEVMAT_REDUCE_SUM, x, 0, line, stream); }},
      {"norm", 1, [&] { reduce_into(DEVMAT_REDUCE_NORM, x, {}, scalar, stream); }},
      {"softmax", 2, [&] { softmax_into(x, 1, out, stream); }},
      {"float16 row sums", 0.5, [&] { reduce_into(DEVMAT_REDUCE_SUM, halves, 1, half_line, stream); }},
      {"float16 column sums", 0.5, [&] { reduce_into(DEVMAT_REDUCE_SUM, halves, 0, half_line, stream); }},
      {"float16 softmax", 1, [&] { softmax_into(halves, 1, half, stream); }},
      {"top 5 of each 1024", 1, [&] { top_k(short_rows, 5, -1, 0, stream); }},
      {"loss, 64 rows", 2 * long_share, [&] { nn::loss(nn::Loss::cross_entropy, long_rows, labels, stream); }},
      {"layer norm, 64 rows", 2 * long_share, [&] { layer_norm(long_rows, stream); }},
      {"dot product", 2, [&] { matmul(flat, y.reshape({-1}), stream); }},
      {"row by matrix", 1, [&] { matmul(row, x, stream); }},
      {"matrix by column", 1, [&] { matmul(x, row, stream); }},
  };
  std::printf("\n%-20s %12s %12s %7s\n", "kernel", "devmat GB/s", "copy GB/s", "ratio");
  for (const Case& one : cases) {
    const auto [ours, peer] = compare(setup, Clock::kDevice, one.call, copy);
    const double gigabytes = static_cast<double>(x.bytes()) / 1e9;
    const double our_rate = one.passes * gigabytes / ours;
    const double peer_rate = 2 * gigabytes / peer;
    std::printf("%-20s %12.1f %12.1f %7.3f  %s\n", one.name, our_rate, peer_rate, our_rate / peer_rate,
                verdict(setup, our_rate >= target * peer_rate));
  }
}

}  // namespace bench
