#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Text for a terminal.
namespace devmat::cli {

// With escapes for whatever would steer a terminal or reorder a line.
std::string escaped(std::string_view text);
// The same, but line ends are kept.
std::string escaped_lines(std::string_view text);

std::string fixed(double value, int decimals);
// "512 B", "4.0 GiB".
std::string bytes_text(int64_t bytes);
// "(2, 3)", "(3,)".
std::string shape_text(const std::vector<int64_t>& shape);
// "1 tensor", "2 tensors".
std::string counted(size_t count, const std::string& noun);

// Rows in aligned columns, with every cell escaped.
using Row = std::vector<std::string>;
std::string table(std::vector<Row> rows);

}  // namespace devmat::cli
