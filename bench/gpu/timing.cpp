#include "timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace bench {
namespace {

constexpr double kRoundSeconds = 0.05;
constexpr int kMostCalls = 500;  // the driver's queue holds about a thousand, and then blocks

double seconds_each(const Setup& setup, Clock clock, int calls, const Call& call) {
  setup.stream.synchronize();
  const devmat::Event start = setup.stream.record();
  const auto host_start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) call();
  const std::chrono::duration<double> on_host = std::chrono::steady_clock::now() - host_start;
  const double on_device = setup.stream.record().seconds_since(start);
  return (clock == Clock::kDevice ? on_device : on_host.count()) / calls;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace

void check_code(int code, const char* call) {
  if (code != 0) throw std::runtime_error(std::string(call) + " gave " + std::to_string(code));
}

std::pair<double, double> compare(const Setup& setup, Clock clock, const Call& ours, const Call& peer,
                                  const Setup* peer_setup) {
  const Setup& other = peer_setup != nullptr ? *peer_setup : setup;
  ours();  // the first calls load kernels and make handles
  peer();
  const double fitting = std::ceil(kRoundSeconds / seconds_each(other, Clock::kDevice, 1, peer));
  const int calls = static_cast<int>(std::min<double>(fitting, setup.small ? 2 : kMostCalls));
  std::vector<double> our_times;
  std::vector<double> peer_times;
  for (int round = 0; round < (setup.small ? 1 : 9); ++round) {
    our_times.push_back(seconds_each(setup, clock, calls, ours));
    peer_times.push_back(seconds_each(other, clock, calls, peer));
  }
  return {median(our_times), median(peer_times)};
}

const char* verdict(const Setup& setup, bool met) { return setup.small ? "" : met ? "target met" : "TARGET MISSED"; }

}  // namespace bench
