/* In C, because for C++ Random123 includes <iostream>, which would give the library a static destructor. */
#include "backend/cpu/ops/philox.h"

#define R123_USE_SSE 0
#include <Random123/philox.h>

void philox_words(uint64_t seed, uint64_t first, int64_t count, uint32_t* words) {
  const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
  for (int64_t n = 0; n < count; ++n) {
    const uint64_t counter = first + (uint64_t)n;
    const philox4x32_ctr_t input = {{(uint32_t)counter, (uint32_t)(counter >> 32), 0, 0}};
    const philox4x32_ctr_t output = philox4x32(input, key);
    for (int i = 0; i < 4; ++i) words[4 * n + i] = output.v[i];
  }
}
