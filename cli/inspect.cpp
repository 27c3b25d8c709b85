#include <iostream>

#include "command.hpp"
#include "devmat/cpp/file.hpp"
#include "json.hpp"
#include "text.hpp"

namespace devmat::cli {
namespace {

struct InspectArguments {
  std::string path;
  bool json = false;
};

std::string format_name(Format format) {
  return format == Format::npy ? "npy" : format == Format::npz ? "npz" : "safetensors";
}

Json entry_json(const FileEntry& entry) {
  Json shape = Json::array();
  for (const int64_t size : entry.shape) shape.push(size);
  Json item = Json::object();
  item.set("name", entry.name);
  item.set("dtype", entry.dtype ? Json(name(*entry.dtype)) : Json());
  item.set("stored_dtype", entry.stored_dtype);
  item.set("shape", std::move(shape));
  item.set("bytes", entry.bytes);
  item.set("problem", entry.problem.empty() ? Json() : Json(entry.problem));
  return item;
}

void list_as_json(const File& file) {
  Json tensors = Json::array();
  for (const FileEntry& entry : file.entries()) tensors.push(entry_json(entry));
  Json metadata = Json::object();
  for (const auto& [key, value] : file.metadata()) metadata.set(key, value);
  Json report = Json::object();
  report.set("format", format_name(file.format()));
  report.set("tensors", std::move(tensors));
  report.set("metadata", std::move(metadata));
  std::cout << report.dump() << '\n';
}

void list_as_tables(const File& file) {
  std::vector<Row> tensors = {{"Name", "Type", "Shape", "Size"}};
  int64_t total = 0;
  for (const FileEntry& entry : file.entries()) {
    Row& row = tensors.emplace_back(Row{entry.name.empty() ? "-" : entry.name,
                                        entry.dtype ? name(*entry.dtype) : entry.stored_dtype, shape_text(entry.shape),
                                        bytes_text(entry.bytes)});
    if (!entry.problem.empty()) row.push_back("cannot be loaded: " + entry.problem);
    total += entry.bytes;
  }
  std::cout << format_name(file.format()) << ", " << counted(tensors.size() - 1, "tensor") << ", " << bytes_text(total)
            << '\n';
  if (tensors.size() > 1) std::cout << '\n' << table(std::move(tensors));
  std::vector<Row> metadata = {{"Metadata", "Value"}};
  for (const auto& [key, value] : file.metadata()) metadata.push_back({key, value});
  if (metadata.size() > 1) std::cout << '\n' << table(std::move(metadata));
}

}  // namespace

Command inspect_command() {
  const auto given = std::make_shared<InspectArguments>();
  return {"inspect",
          "List the tensors and metadata of a file, without reading its data",
          {{"FILE", "A .npy, .npz or .safetensors file", &given->path},
           {"--json", "Write JSON instead of a table", &given->json}},
          [given] {
            (given->json ? list_as_json : list_as_tables)(File(given->path));
            return 0;
          }};
}

}  // namespace devmat::cli
