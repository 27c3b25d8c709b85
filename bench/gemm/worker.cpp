// One library in a process of its own, driven by compare.py: gemm_worker LIBRARY THREADS
//
// It prints the library's version, then answers each line of input with one line, or with "error ...":
//   time SHAPE SECONDS   the median and the mean seconds a call, or "none". read_shape() gives SHAPE's words
//   memory SHAPE         the bytes by which one call grows the process
//   peak                 GFLOP/s
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <numeric>
#include <optional>
#include <sstream>
#include <vector>

#include "contender.hpp"
#include "peak.hpp"

namespace bench {
namespace {

double seconds_of(const std::function<void()>& call, int64_t times) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < times; ++i) call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int64_t resident_bytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

class Worker {
 public:
  Worker(const std::string& library, int32_t threads)
      : contender_(make_contender(library, threads)), threads_(threads) {
    std::cout << contender_.version << std::endl;
  }

  void answer(const std::string& line) {
    std::istringstream words(line);
    std::string command;
    words >> command;
    if (command == "peak") {
      std::cout << fma_peak(threads_);
      return;
    }
    const bool fresh = line != last_line_;
    last_line_.clear();
    if (fresh) prepare(words);
    if (!call_) {
      std::cout << "none";
    } else if (command == "memory") {
      const int64_t before = resident_bytes();
      call_();
      std::cout << resident_bytes() - before;
    } else {
      time(fresh);
    }
    last_line_ = line;
  }

 private:
  void prepare(std::istream& words) {
    call_ = nullptr;
    problem_.emplace(read_shape(words));
    words >> budget_;
    call_ = contender_.prepare(*problem_);
  }

  void time(bool fresh) {
    // Warms the caches and the threads, and finds how many calls make a sample that the clock does not disturb. A long
    // call needs neither.
    constexpr double kSample = 100e-6;
    constexpr double kLongCall = 20e-3;
    // A core that has slept is slow for some milliseconds.
    const double warm_up = threads_ > 1 ? std::max(budget_ / 4, 3e-3) : budget_ / 4;
    if (fresh) {
      calls_ = 1;
      last_ = seconds_of(call_, 1);
      problem_->check(contender_.applies_gelu);
    }
    for (double spent = 0; spent < warm_up && last_ < kLongCall; spent += last_) {
      last_ = seconds_of(call_, calls_);
      if (last_ < kSample) calls_ *= 2;
    }
    std::vector<double> samples;
    for (double spent = 0; spent < budget_ || samples.empty(); spent += last_) {
      last_ = seconds_of(call_, calls_);
      samples.push_back(last_ / static_cast<double>(calls_));
    }
    std::sort(samples.begin(), samples.end());
    std::cout << samples[(samples.size() - 1) / 2] << ' '
              << std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
  }

  Contender contender_;
  int32_t threads_;
  std::string last_line_;
  std::optional<Problem> problem_;
  std::function<void()> call_;
  double budget_ = 0;
  double last_ = 0;
  int64_t calls_ = 1;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: gemm_worker LIBRARY THREADS");
  bench::Worker worker(argv[1], std::stoi(argv[2]));
  for (std::string line; std::getline(std::cin, line); std::cout << std::endl) worker.answer(line);
  return 0;
} catch (const std::exception& error) {
  std::cout << "error " << error.what() << std::endl;
  return 1;
}
