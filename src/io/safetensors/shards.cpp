#include "io/safetensors/shards.hpp"

#include <map>
#include <set>

#include "core/error.hpp"
#include "io/file_errors.hpp"
#include "io/identify.hpp"
#include "io/safetensors/safetensors.hpp"
#include "io/text.hpp"

namespace devmat::io {
namespace {

// The name without its "." parts. Links are not looked at: in Hugging Face's cache, every shard is one.
std::string checked_shard_name(std::string_view name) {
  require_text(name, "shard's name", Status::kFormat);
  bool inside = !name.starts_with('/') && name.find_first_of("\\:") == std::string_view::npos;
  std::string plain;
  for (size_t first = 0; first < name.size();) {
    const std::string_view part = name.substr(first, name.find('/', first) - first);
    first += part.size() + 1;
    if (part.empty() || part == ".") continue;
    inside = inside && part.find_first_not_of(". ") != std::string_view::npos;  // Windows drops trailing spaces
    plain.append(plain.empty() ? "" : "/").append(part);
  }
  if (!inside || plain.empty()) {
    fail(
        Status::kFormat,
        R"(the index names the shard {}, which is not a file inside its folder; a name is relative, with no "..", "\" or ":")",
        quote(name));
  }
  return plain;
}

Contents read_shard(const std::string& path, std::vector<Source>& sources) {
  const Source& source = sources.emplace_back(path);
  if (identify(source) != Format::kSafetensors) fail(Status::kFormat, "it is not a .safetensors file");
  return read_safetensors(source);
}

}  // namespace

Contents read_shards(const std::optional<std::string>& path, std::vector<Source>& sources) {
  require_within(sources[0].size(), kMostIndexBytes, "bytes of JSON");
  ShardIndex index = parse_shard_index(sources[0].read(0, sources[0].size()));
  std::map<std::string, std::vector<size_t>> shards;  // each one's places in the weight map
  std::set<std::string_view> mapped;
  for (size_t i = 0; i < index.weight_map.size(); ++i) {
    shards[checked_shard_name(index.weight_map[i].second)].push_back(i);
    mapped.insert(index.weight_map[i].first);
  }
  if (!path)
    fail(Status::kFormat, "it is the index of a sharded model; open it by its path, so that its shards can be found");
  const std::string folder = path->substr(0, path->find_last_of(os::kPathSeparators) + 1);

  Contents contents{Format::kSafetensors, std::vector<Entry>(index.weight_map.size()), std::move(index.metadata)};
  sources.clear();
  for (const auto& [name, places] : shards) {
    const std::string shard_path = folder + name;
    Contents shard = about_file("the shard " + quote(name), [&] { return read_shard(shard_path, sources); });
    std::map<std::string_view, const Entry*> by_name;
    for (Entry& entry : shard.entries) {
      entry.source = static_cast<int32_t>(sources.size() - 1);
      if (!by_name.emplace(entry.name, &entry).second) {
        fail(Status::kFormat, "the shard {} has {} twice; download it again", quote(name), quote(entry.name));
      }
      if (!mapped.contains(entry.name)) contents.entries.push_back(entry);  // nothing is left out unasked
    }
    require_within(contents.entries.size(), kMostEntries, "tensors");
    for (const size_t place : places) {
      const auto found = by_name.find(index.weight_map[place].first);
      if (found == by_name.end()) {
        fail(Status::kFormat, "the index puts {} in the shard {}, which lacks it; download both again",
             quote(index.weight_map[place].first), quote(name));
      }
      contents.entries[place] = *found->second;
    }
  }
  return contents;
}

}  // namespace devmat::io
