#include "os/posix/openmp.hpp"

#include <algorithm>
#include <string_view>

#include "os/environment.hpp"
#include "os/library.hpp"

#ifdef __linux__
#include <link.h>
#endif

namespace devmat::os {
namespace {

// By name, since wheels load copies of their own, such as libgomp-a34b3233.so.1, with private symbols.
std::vector<std::string> loaded_runtimes() {
  struct Found {
    const char* paths[16] = {};
    size_t count = 0;
  } found;
#ifdef __linux__
  const auto visit = [](dl_phdr_info* library, size_t, void* context) {
    auto& [paths, count] = *static_cast<Found*>(context);
    std::string_view name = library->dlpi_name;
    name.remove_prefix(name.rfind('/') + 1);
    if (name.starts_with("libgomp") || name.starts_with("libomp") || name.starts_with("libiomp")) {
      paths[count++] = library->dlpi_name;
    }
    return count == std::size(paths) ? 1 : 0;
  };
  dl_iterate_phdr(visit, &found);
#endif
  return {found.paths, found.paths + found.count};
}

}  // namespace

std::vector<std::vector<Place>> openmp_places() {
  constexpr const char* kBinding[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};
  if (std::ranges::all_of(kBinding, [](const char* name) { return setting(name).empty(); })) return {};
  std::vector<std::vector<Place>> runtimes;
  for (const std::string& path : loaded_runtimes()) {
    const std::optional<Library> library = Library::loaded(path);
    int (*count)() = nullptr;
    int (*size)(int) = nullptr;
    void (*processors)(int, int*) = nullptr;
    if (!library || !library->find("omp_get_num_places", count) || !library->find("omp_get_place_num_procs", size) ||
        !library->find("omp_get_place_proc_ids", processors)) {
      continue;
    }
    std::vector<Place>& places = runtimes.emplace_back();
    for (int i = 0; i < count(); ++i) processors(i, places.emplace_back(size(i)).data());
  }
  return runtimes;
}

}  // namespace devmat::os
