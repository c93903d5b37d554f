// Chunking never changes the events, and events that are written out read back the same.
#include "harness.h"

#include "codec/sse.h"

static void write_event(void *context, const sse_event *event) {
    buffer *out = context;
    buffer_text(out, "event: ");
    buffer_add(out, event->type);
    if (event->id.data) {
        buffer_text(out, "\nid: ");
        buffer_add(out, event->id);
    }
    if (event->retry >= 0) {
        buffer_format(out, "\nretry: %ld", event->retry);
    }
    buffer_text(out, event->data.data ? "\ndata: " : "");
    for (size_t i = 0; event->data.data && i < event->data.len; i++) {
        REQUIRE(event->data.data[i] != '\r');
        buffer_byte(out, event->data.data[i]);
        buffer_text(out, event->data.data[i] == '\n' ? "data: " : "");
    }
    buffer_text(out, "\n\n");
}

typedef struct {
    slice events;
    size_t delivered, comments, stray_lines;
} reading;

// Without dice the stream is fed whole.
static reading read_stream(arena *memory, slice stream, rng *dice) {
    sse_parser parser = {0};
    buffer out = {0};
    for (slice rest = stream; dice && rest.len;) {
        sse_feed(&parser, take_chunk(memory, &rest, dice), write_event, &out);
    }
    if (!dice) {
        sse_feed(&parser, stream, write_event, &out);
    }
    REQUIRE(sse_held(&parser) <= stream.len);
    size_t delivered = out.len;
    sse_flush(&parser, write_event, &out);
    REQUIRE(sse_held(&parser) == 0);
    sse_free(&parser);
    return (reading){buffer_finish(&out, memory), delivered, parser.comments, parser.stray_lines};
}

void fuzz_one(arena *memory, slice input, rng *dice) {
    reading whole = read_stream(memory, input, NULL);
    reading cut = read_stream(memory, input, dice);
    REQUIRE(slice_equal(whole.events, cut.events) && whole.delivered == cut.delivered);
    REQUIRE(whole.comments == cut.comments && whole.stray_lines == cut.stray_lines);
    reading again = read_stream(memory, whole.events, NULL);
    REQUIRE(slice_equal(again.events, whole.events) && again.delivered == whole.events.len);
}
