#include "report.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "../json.hpp"
#include "../text.hpp"

namespace devmat::cli {
namespace {

double seconds_of(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void show_progress(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\x1b[K" << text << std::flush;
}

}  // namespace

void Report::start_table(const char* heading, std::vector<Column> columns) {
  heading_ = heading;
  columns_ = std::move(columns);
}

void Report::add_row(const std::string& label, Cells cells) { rows_.emplace_back(label, std::move(cells)); }

double Report::time(const std::string& what, const std::function<void()>& run) const {
  constexpr double kBudget = 0.3;
  show_progress("timing " + what + " (" + counted(rows_.size(), "row") + " done)");
  run();  // loads libraries, and fills the caches
  std::vector<double> samples;
  double spent = 0;
  do {
    spent += samples.emplace_back(seconds_of(run));
  } while (!quick_ && (samples.size() < 3 || (spent < kBudget && samples.size() < 10000)));
  show_progress("");
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

std::string Report::text() const {
  std::vector<Row> lines = {{heading_}};
  for (const Column& column : columns_) lines[0].emplace_back(column.heading);
  for (const auto& [label, cells] : rows_) {
    Row& line = lines.emplace_back(Row{label});
    for (size_t i = 0; i < cells.size(); ++i) line.push_back(cells[i] ? fixed(*cells[i], columns_[i].decimals) : "-");
  }
  std::string result = rows_.empty() ? "" : table(lines) + "\n";
  for (const std::string& text : notes_) result += escaped(text) + "\n";
  return result;
}

std::string Report::json(const std::string& experiment) const {
  Json rows = Json::array();
  for (const auto& [label, cells] : rows_) {
    Json row = Json::object();
    row.set("case", label);
    for (size_t i = 0; i < cells.size(); ++i) row.set(columns_[i].key, cells[i] ? Json(*cells[i]) : Json());
    rows.push(std::move(row));
  }
  Json notes = Json::array();
  for (const std::string& text : notes_) notes.push(text);
  Json result = Json::object();
  result.set("experiment", experiment);
  result.set("rows", std::move(rows));
  result.set("notes", std::move(notes));
  return result.dump() + "\n";
}

}  // namespace devmat::cli
