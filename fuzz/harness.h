// What the fuzz targets share.
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "base/buffer.h"
#include "base/random.h"

// Each target defines this. `dice` is seeded from the input, so that a run can be repeated.
void fuzz_one(arena *memory, slice input, rng *dice);

#define REQUIRE(property) ((property) ? (void)0 : property_broken(__FILE__, __LINE__, #property))
[[noreturn]] void property_broken(const char *file, int line, const char *property);

// Takes a few bytes off `rest`, in a block of their own so that reading past them is seen.
slice take_chunk(arena *memory, slice *rest, rng *dice);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
