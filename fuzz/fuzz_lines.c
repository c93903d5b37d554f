// However the bytes are cut, the lines and the unfinished rest add up to the input.
#include "harness.h"

#include "codec/lines.h"

static void rejoin(void *context, slice line) {
    REQUIRE(!slice_contains(line, "\n"));
    buffer_add(context, line);
    buffer_byte(context, '\n');
}

void fuzz_one(arena *memory, slice input, rng *dice) {
    line_splitter splitter = {0};
    buffer joined = {0};
    for (slice rest = input; rest.len;) {
        lines_feed(&splitter, take_chunk(memory, &rest, dice), rejoin, &joined);
    }
    slice unfinished = buffer_finish(&splitter.partial, memory);
    REQUIRE(!slice_contains(unfinished, "\n"));
    buffer_add(&joined, unfinished);
    REQUIRE(slice_equal(buffer_finish(&joined, memory), input));
}
