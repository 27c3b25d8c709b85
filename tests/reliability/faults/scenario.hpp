#pragma once

#include <ostream>
#include <span>
#include <string>

#include "reliability/faults/run.hpp"

namespace devmat::test {

struct Place {
  devmat_device device;
  devmat_device other;                            // a second GPU, or the CPU again
  std::string npy, npz, safetensors, checkpoint;  // paths to write
};

// A part of the scenario. Each stands alone, so that the library's first use of anything is in every part.
struct Stage {
  const char* name;
  void (*play)(Run& run, const Place& place);
};

inline void PrintTo(const Stage& stage, std::ostream* out) { *out << stage.name; }

std::span<const Stage> scenario();

// The stage that writes the checkpoint which another reads.
void train(Run& run, const Place& place);

}  // namespace devmat::test
