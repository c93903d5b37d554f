// Runs a target without a fuzzing engine: on each file, and on seeded variations of it.
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int VARIATIONS = 200;
constexpr int LARGEST_INPUT = 1 << 20;

static void run(slice input) {
    uint8_t *exact = memcpy(memory_new(input.len), input.data, input.len);
    LLVMFuzzerTestOneInput(exact, input.len);
    free(exact);
}

// Replaces a short stretch with another stretch of the seed, or with any byte.
static void run_variation(slice seed, rng *dice) {
    size_t cut = rng_below(dice, seed.len + 1);
    char byte = (char)rng_next(dice);
    size_t from = rng_below(dice, seed.len);
    slice stretch = slice_part(seed, from, rng_below(dice, 8));
    buffer varied = {0};
    buffer_add(&varied, slice_part(seed, 0, cut));
    buffer_add(&varied, rng_below(dice, 4) ? stretch : (slice){&byte, 1});
    buffer_add(&varied, slice_from(seed, cut + rng_below(dice, 4)));
    run(buffer_slice(&varied));
    buffer_free(&varied);
}

static bool replay(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        return false;
    }
    fprintf(stderr, "%s\n", path);
    char *bytes = memory_new(LARGEST_INPUT);
    slice seed = {bytes, fread(bytes, 1, LARGEST_INPUT, file)};
    bool whole = feof(file);
    fclose(file);
    rng dice = {1};
    run(seed);
    for (int i = 0; i < VARIATIONS; i++) {
        run_variation(seed, &dice);
    }
    free(bytes);
    if (!whole) {
        fprintf(stderr, "%s: unreadable, or not below the limit of 1 MiB\n", path);
    }
    return whole;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: %s FILE...\n", argv[0]);
        return 2;
    }
    for (int i = 1; i < argc; i++) {
        if (!replay(argv[i])) {
            return 2;
        }
    }
    return 0;
}
