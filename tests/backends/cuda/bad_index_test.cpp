// An index that only a kernel can check is reported before any value that depends on it reaches the host.
#include "backends/cuda/machine.hpp"

namespace devmat::test {
namespace {

Tensor gathered(double index, const Stream& stream = {}) {
  return gather_rows(ones_on(gpu(0), {3, 2}), make_on(gpu(0), {0, index}, {2}, DType::int64), stream);
}

TEST(BadIndex, IsReportedByWhicheverReadBackDependsOnIt) {
  on_machine({}, [] {
    const Stream stream(gpu(0));
    const Stream other(gpu(0));
    const std::function<void(const Tensor&)> read_backs[] = {
        [](const Tensor& y) { values_of(y); },
        [&](const Tensor& y) { values_of(y, other); },
        [](const Tensor& y) { values_of(y.to(gpu(1))); },
        [](const Tensor& y) { y.to(cpu()); },
        [&](const Tensor& y) { sum(matmul(y, y, other).to(gpu(1))).item(); },
        [&](const Tensor& y) {
          const Tensor pinned = empty_pinned({2, 2}, DType::float32, gpu(0));
          pinned.copy_from(y, other);
          values_of(pinned);
        }};
    for (const auto& read_back : read_backs) {
      EXPECT_FAILS(read_back(gathered(7, stream)), DEVMAT_ERROR_INDEX, "index 7", "3 rows");
      EXPECT_NO_THROW(read_back(gathered(2, stream)));
    }
  });
}

TEST(BadIndex, DoesNotFailAnUnrelatedReadOnAnotherStream) {
  on_machine({}, [] {
    const Stream stream(gpu(0));
    const Tensor bad = gathered(7, stream);
    EXPECT_THAT(values_of(gathered(1)), Each(1));
    EXPECT_FAILS(stream.synchronize(), DEVMAT_ERROR_INDEX, "index 7");
  });
}

TEST(BadIndex, EachOfTwoIsReportedByItsOwnResult) {
  on_machine({}, [] {
    const Stream stream(gpu(0));
    const Tensor first = gathered(7, stream);
    const Tensor second = gathered(-9, stream);
    EXPECT_FAILS(values_of(second), DEVMAT_ERROR_INDEX, "index -9");
    EXPECT_FAILS(values_of(first), DEVMAT_ERROR_INDEX, "index 7");
  });
}

TEST(BadIndex, IsReportedAfterEachReplayThatMeetsOne) {
  on_machine({}, [] {
    const Stream stream(gpu(0));
    const Tensor rows = ones_on(gpu(0), {3, 2});
    const Tensor index = zeros({1}, DType::int64, gpu(0));
    const Tensor y = ones_on(gpu(0), {1, 2});
    const Graph graph(stream, [&] { gather_rows_into(rows, index, y, stream); });
    for (int round = 0; round < 2; ++round) {
      index.fill(5);
      graph.replay();
      EXPECT_FAILS(values_of(y), DEVMAT_ERROR_INDEX, "index 5");
      index.fill(2);
      graph.replay();
      EXPECT_THAT(values_of(y), Each(1));
    }
  });
}

TEST(BadIndex, ALabelIsReportedByTheGradient) {
  on_machine({}, [] {
    const Stream stream(gpu(0));
    const Tensor labels = make_on(gpu(0), {4}, {1}, DType::int64);
    const nn::LossAndGradient loss = nn::loss(nn::Loss::cross_entropy, ones_on(gpu(0), {1, 3}), labels, stream);
    EXPECT_FAILS(values_of(loss.gradient.to(gpu(1))), DEVMAT_ERROR_INDEX, "label 4");
  });
}

}  // namespace
}  // namespace devmat::test
