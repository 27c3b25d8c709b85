#include "experiments.hpp"

#include "../facts.hpp"
#include "../text.hpp"
#include "workloads.hpp"

namespace devmat::cli {
namespace {

std::string too_few_gpus(Device device, const std::string& consequence) {
  const size_t count = working_gpus().size();
  if (count > 0 && !device.is_gpu()) return "The device is the CPU, so " + consequence + ".";
  return "This machine has " + counted(count, "GPU") + ", so " + consequence +
         ". `devmat devices` says what was found.";
}

std::optional<Device> second_gpu(Device first, Report& report) {
  for (const Device other : working_gpus()) {
    if (!first.is_gpu() || other == first) continue;
    report.note("The second GPU is " + describe(other) + ".");
    return other;
  }
  return std::nullopt;
}

// The smallest size from which the GPU wins at every size that was tried.
class Crossover {
 public:
  void add(int64_t size, bool gpu_wins) { from_ = !gpu_wins ? 0 : from_ > 0 ? from_ : size; }
  std::string text() const { return from_ > 0 ? "wins from size " + std::to_string(from_) : "does not win"; }

 private:
  int64_t from_ = 0;
};

}  // namespace

void crossover_experiment(Device device, Report& report) {
  report.start_table(
      "size",
      {{"cpu_us", "CPU µs", 1}, {"gpu_us", "GPU µs", 1}, {"gpu_with_transfers_us", "GPU with transfers µs", 1}});
  Crossover resident;
  Crossover with_transfers;
  for (int64_t size = 8; size <= (report.quick() ? 64 : device.is_gpu() ? 4096 : 2048); size *= 2) {
    const std::string label = std::to_string(size);
    const Product on_cpu(size, cpu());
    const double cpu_time = report.time(label + " on the CPU", [&] { on_cpu.queue(); });
    if (!device.is_gpu()) {
      report.add_row(label, {cpu_time * 1e6, {}, {}});
      continue;
    }
    const Product on_gpu(size, device);
    const double gpu_time = report.time(label + " on the GPU", [&] {
      on_gpu.queue();
      on_gpu.wait();
    });
    const double round_trip = report.time(label + " with transfers", [&] { on_gpu.run_for(on_cpu); });
    report.add_row(label, {cpu_time * 1e6, gpu_time * 1e6, round_trip * 1e6});
    resident.add(size, gpu_time < cpu_time);
    with_transfers.add(size, round_trip < cpu_time);
  }
  if (!device.is_gpu()) return report.note(too_few_gpus(device, "there is nothing to compare the CPU with"));
  report.note("Against " + describe(cpu()) + ", the GPU " + resident.text() + "; with the transfers, it " +
              with_transfers.text() + ".");
}

void transfers_experiment(Device device, Report& report) {
  const int64_t bytes = report.quick() ? 1 << 16 : 256 << 20;
  report.start_table("copy", {{"latency_us", "latency µs", 1}, {"gigabytes_per_second", "GB/s", 2}});
  const auto measure = [&](const std::string& label, const Tensor& to, const Tensor& from) {
    const auto time = [&](const Tensor& destination, const Tensor& source) {
      return report.time(label, [&] {
        destination.copy_from(source);
        (to.device().is_gpu() ? to : from).device().synchronize();
      });
    };
    const double latency = time(to.slice(0, 0, 4), from.slice(0, 0, 4));
    report.add_row(label, {latency * 1e6, static_cast<double>(bytes) / time(to, from) / 1e9});
  };
  const auto block = [&](Device where) { return ones({bytes}, DType::uint8, where); };
  const Tensor resident = block(device);
  measure("within the device", block(device), resident);
  report.note("Latency is that of 4 bytes, and bandwidth that of " + bytes_text(bytes) + ".");
  if (!device.is_gpu()) return report.note(too_few_gpus(device, "there are no transfers to time"));

  const Tensor pageable = block(cpu());
  const Tensor pinned = empty_pinned({bytes}, DType::uint8, device);
  pinned.fill(1);
  measure("pageable to GPU", resident, pageable);
  measure("GPU to pageable", pageable, resident);
  measure("pinned to GPU", resident, pinned);
  measure("GPU to pinned", pinned, resident);
  const std::optional<Device> peer = second_gpu(device, report);
  if (!peer) return report.note(too_few_gpus(device, "there is no peer copy to time"));
  measure("GPU to peer", block(*peer), resident);
}

void log_experiment(Device device, Report& report) {
  const int64_t steps = report.quick() ? 10 : 1000;
  const NormLog work(100, steps, device);
  const std::vector<float> expected = work.read_each();
  report.start_table("norms", {{"total_ms", "total ms", 2}, {"transfers", "transfers", 0}, {"waits", "waits", 0}});
  const auto measure = [&](const char* label, std::vector<float> (NormLog::*run)() const) {
    device.reset_statistics();
    if ((work.*run)() != expected) throw std::runtime_error(std::string("the norms differ when ") + label);
    const auto transfers = static_cast<double>(device.get_int("transfers_out"));
    const auto waits = static_cast<double>(device.get_int("host_waits"));
    report.add_row(label, {report.time(label, [&] { (work.*run)(); }) * 1e3, transfers, waits});
  };
  measure("read one at a time", &NormLog::read_each);
  measure("logged on the device", &NormLog::read_once);
  measure("replayed as a graph", &NormLog::replay);
  report.note(std::to_string(steps) + " products of 100 x 100 matrices, each with its Frobenius norm.");
  if (!device.is_gpu()) report.note(too_few_gpus(device, "a read-back costs nothing and the three ways are alike"));
}

void two_gpus_experiment(Device device, Report& report) {
  const int64_t size = report.quick() ? 64 : device.is_gpu() ? 4096 : 1024;
  report.start_table("two products", {{"total_ms", "total ms", 2}, {"speed_up", "speed-up", 2}});
  const Product first(size, device);
  const auto time = [&](const char* label, const Product& second) {
    return report.time(label, [&] { run_both(first, second, [] {}); });
  };
  const double in_turn = time("in turn on one device", Product(size, device));
  report.add_row("in turn on one device", {in_turn * 1e3, 1});
  report.note("Each is " + std::to_string(size) + " cubed, in float32.");
  const std::optional<Device> other = second_gpu(device, report);
  if (!other) return report.note(too_few_gpus(device, "they cannot run side by side, which needs 2 GPUs"));
  const double together = time("one on each of two GPUs", Product(size, *other));
  report.add_row("one on each of two GPUs", {together * 1e3, in_turn / together});
}

}  // namespace devmat::cli
