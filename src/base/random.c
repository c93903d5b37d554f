#include "base/random.h"

uint64_t rng_next(rng *dice) {
    uint64_t mixed = dice->state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31U);
}

size_t rng_below(rng *dice, size_t limit) {
    return limit ? (size_t)(rng_next(dice) % limit) : 0;
}
