#include <algorithm>
#include <iostream>

#include "command.hpp"
#include "facts.hpp"
#include "json.hpp"
#include "text.hpp"

namespace devmat::cli {
namespace {

using Keys = std::initializer_list<const char*>;

constexpr const char* kUnknown = "-";

std::optional<std::vector<Process>> try_processes(Device gpu) {
  try {
    return gpu.processes();
  } catch (const Error&) {
    return std::nullopt;
  }
}

Json facts_json(Device device, Keys texts, Keys integers) {
  Json facts = Json::object();
  facts.set("device", device.str());
  for (const char* key : texts) {
    const auto text = try_text(device, key);
    facts.set(key, text ? Json(*text) : Json());
  }
  for (const char* key : integers) {
    const auto number = try_int(device, key);
    facts.set(key, number ? Json(*number) : Json());
  }
  return facts;
}

Json processes_json(Device gpu) {
  const auto processes = try_processes(gpu);
  if (!processes) return {};
  Json list = Json::array();
  for (const auto& [pid, bytes] : *processes) {
    Json process = Json::object();
    process.set("pid", pid);
    process.set("bytes", bytes >= 0 ? Json(bytes) : Json());
    list.push(std::move(process));
  }
  return list;
}

std::string text(Device device, const char* key) { return try_text(device, key).value_or(kUnknown); }

// Those that do not work too, so that what they lack can be shown.
std::vector<Device> vulkan_devices() {
  std::vector<Device> devices;
  for (;;) {
    const Device next("vulkan:" + std::to_string(devices.size()));
    if (!try_text(next, "name")) return devices;
    devices.push_back(next);
  }
}

void print_json(const std::vector<Device>& gpus) {
  Json list = Json::array();
  for (const Device gpu : gpus) {
    Json facts = facts_json(
        gpu, {"name", "platform", "compute_capability", "uuid", "bus_id", "cuda_version", "driver_version", "gemm"},
        {"total_memory", "free_memory", "multiprocessors", "temperature", "power_milliwatts", "power_limit_milliwatts",
         "utilization"});
    facts.set("processes", processes_json(gpu));
    list.push(std::move(facts));
  }
  Json vulkan = Json::array();
  for (const Device device : vulkan_devices()) {
    vulkan.push(facts_json(device, {"name", "type", "vulkan_version", "driver_version", "uuid", "gemm", "lacks"},
                           {"total_memory", "free_memory"}));
  }
  Json report = Json::object();
  report.set("version", std::string(devmat_version()));
  report.set("cpu", facts_json(cpu(), {"name", "instruction_set"}, {"total_memory", "free_memory", "threads"}));
  report.set("gpus", std::move(list));
  report.set("vulkan", std::move(vulkan));
  report.set("diagnosis", gpu_diagnosis());
  std::cout << report.dump() << '\n';
}

std::string reading(Device device, const char* key, const char* unit, int64_t per_unit = 1) {
  const auto value = try_int(device, key);
  return value ? std::to_string((*value + per_unit / 2) / per_unit) + unit : kUnknown;
}

std::string memory_in_use(Device device) {
  const auto total = try_int(device, "total_memory");
  const auto free = try_int(device, "free_memory");
  return (total && free ? bytes_text(*total - *free) : kUnknown) + " / " + (total ? bytes_text(*total) : kUnknown);
}

void print_gpus(const std::vector<Device>& gpus) {
  std::vector<Row> cards = {{"GPU", "Name", "Arch", "Memory in use", "Busy", "Temp", "Power", "Bus ID", "GEMM"}};
  std::vector<Row> users = {{"GPU", "Process", "Memory"}};
  for (const Device gpu : gpus) {
    cards.push_back(
        {gpu.str(), text(gpu, "name"), text(gpu, "compute_capability"), memory_in_use(gpu),
         reading(gpu, "utilization", "%"), reading(gpu, "temperature", " C"),
         reading(gpu, "power_milliwatts", "", 1000) + " / " + reading(gpu, "power_limit_milliwatts", " W", 1000),
         text(gpu, "bus_id"), text(gpu, "gemm")});
    for (const auto& [pid, bytes] : try_processes(gpu).value_or(std::vector<Process>())) {
      users.push_back({gpu.str(), std::to_string(pid), bytes >= 0 ? bytes_text(bytes) : kUnknown});
    }
  }
  std::cout << "Driver " << escaped(text(gpus[0], "driver_version")) << ", CUDA " << text(gpus[0], "cuda_version")
            << "\n\n"
            << table(cards);
  if (users.size() > 1) std::cout << '\n' << table(users);
}

void print_vulkan(const std::vector<Device>& devices) {
  std::vector<Row> rows = {{"Vulkan", "Name", "Type", "Memory in use", "Driver", "Lacks"}};
  for (const Device device : devices) {
    const std::string lacks = text(device, "lacks");
    rows.push_back({device.str(), text(device, "name"), text(device, "type"), memory_in_use(device),
                    text(device, "driver_version"), lacks.empty() ? "nothing" : lacks});
  }
  std::cout << table(rows) << '\n';
}

// The diagnosis has the advice: on a missing driver, on cuBLAS, and on any card that does not work.
void print_tables(const std::vector<Device>& gpus) {
  std::cout << describe(cpu()) << ", memory in use " << memory_in_use(cpu()) << "\n\n";
  if (!gpus.empty() && gpus[0].get_text("platform") == "cuda") {
    print_gpus(gpus);
    std::cout << '\n';
  }
  if (const std::vector<Device> devices = vulkan_devices(); !devices.empty()) print_vulkan(devices);
  std::cout << escaped_lines(gpu_diagnosis()) << '\n';
}

}  // namespace

Command devices_command() {
  const auto json = std::make_shared<bool>(false);
  return {"devices",
          "List the CPU and the GPUs, or say why there is no GPU",
          {{"--json", "Write JSON instead of a table", json.get()}},
          [json] {
            (*json ? print_json : print_tables)(working_gpus());
            return 0;
          }};
}

}  // namespace devmat::cli
