// Seeded pseudo-random numbers (SplitMix64): `rng dice = {seed};`.
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include "base/slice.h"

typedef struct {
    uint64_t state;
} rng;

uint64_t rng_next(rng *dice);
// 0 to limit - 1; 0 when the limit is 0.
size_t rng_below(rng *dice, size_t limit);

#endif
