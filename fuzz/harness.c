#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void property_broken(const char *file, int line, const char *property) {
    fprintf(stderr, "%s:%d: broken property: %s\n", file, line, property);
    abort();
}

slice take_chunk(arena *memory, slice *rest, rng *dice) {
    slice chunk = slice_part(*rest, 0, rng_below(dice, 2) ? 1 : rng_below(dice, 40));
    *rest = slice_from(*rest, chunk.len);
    return (slice){memcpy(arena_alloc(memory, chunk.len), chunk.data, chunk.len), chunk.len};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slice input = {size ? (const char *)data : "", size};
    arena *memory = arena_new();
    fuzz_one(memory, input, &(rng){slice_hash(input)});
    arena_free(memory);
    return 0;
}
