#pragma once

#include "io/contents.hpp"
#include "io/source.hpp"

// A model in several .safetensors files, with a JSON index whose "weight_map" gives each tensor's file.
namespace devmat::io {

struct ShardIndex {
  std::vector<std::pair<std::string, std::string>> weight_map;
  Metadata metadata;
};

ShardIndex parse_shard_index(const std::string& json);

// Replaces `sources`, which holds the index, by the shards beside `path`. Memory has no path.
Contents read_shards(const std::optional<std::string>& path, std::vector<Source>& sources);

}  // namespace devmat::io
