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
  return format == Format::npy    ? "npy"
         : format == Format::npz  ? "npz"
         : format == Format::gguf ? "gguf"
                                  : "safetensors";
}

Json value_json(const MetadataValue& value) {  // NOLINT(misc-no-recursion): the reader bounds the depth
  const auto item = [&](int64_t i) -> Json {   // NOLINT(misc-no-recursion)
    const std::optional<DType> dtype = value.dtype();
    if (!dtype) return value.has_strings() ? Json(value.string(i)) : value_json(value.array(i));
    if (dtype == DType::boolean) return Json::boolean(value.number<bool>(i));
    if (dtype == DType::float32 || dtype == DType::float64) return value.number<double>(i);
    return dtype == DType::uint64 ? Json(value.number<uint64_t>(i)) : Json(value.number<int64_t>(i));
  };
  if (!value.is_array()) return item(0);
  Json items = Json::array();
  for (int64_t i = 0; i < value.size(); ++i) items.push(item(i));
  return items;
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
  for (const auto& [key, value] : file.typed_metadata()) metadata.set(key, value_json(value));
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
          {{"FILE", "A .npy, .npz, .safetensors or .gguf file, or a sharded model's index", &given->path},
           {"--json", "Write JSON instead of a table", &given->json}},
          [given] {
            (given->json ? list_as_json : list_as_tables)(File(given->path));
            return 0;
          }};
}

}  // namespace devmat::cli
