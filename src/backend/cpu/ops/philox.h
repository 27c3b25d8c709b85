#ifndef DEVMAT_BACKEND_CPU_PHILOX_H
#define DEVMAT_BACKEND_CPU_PHILOX_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The four words of each of `count` counters, from `first` on. */
void philox_words(uint64_t seed, uint64_t first, int64_t count, uint32_t* words);

#ifdef __cplusplus
}
#endif

#endif
