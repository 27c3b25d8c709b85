#pragma once

#include <vector>

namespace devmat::os {

// The processors of one place that OpenMP binds a thread to.
using Place = std::vector<int>;

// The places of each OpenMP runtime that the process has loaded; none unless the environment asks for binding. A
// runtime that has not started yet does so, and may then bind the calling thread.
std::vector<std::vector<Place>> openmp_places();

}  // namespace devmat::os
