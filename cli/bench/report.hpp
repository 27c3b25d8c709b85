#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace devmat::cli {

// An experiment's table and remarks.
class Report {
 public:
  struct Column {
    const char* key;  // in JSON
    const char* heading;
    int decimals;
  };
  using Cells = std::vector<std::optional<double>>;

  explicit Report(bool quick) : quick_(quick) {}

  // Small sizes and a single timing, to try an experiment out.
  bool quick() const { return quick_; }
  // Each row has a label under `heading`, then one cell for each column.
  void start_table(const char* heading, std::vector<Column> columns);
  void add_row(const std::string& label, Cells cells);
  void note(const std::string& text) { notes_.push_back(text); }

  // The median seconds of `run`, which must wait for its devices. Shows `what` as progress on a terminal.
  double time(const std::string& what, const std::function<void()>& run) const;

  std::string text() const;
  std::string json(const std::string& experiment) const;

 private:
  bool quick_;
  const char* heading_ = "";
  std::vector<Column> columns_;
  std::vector<std::pair<std::string, Cells>> rows_;
  std::vector<std::string> notes_;
};

}  // namespace devmat::cli
