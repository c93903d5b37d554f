// Server-sent events, as the HTML standard reads them.
#ifndef CODEC_SSE_H
#define CODEC_SSE_H

#include "base/buffer.h"

// One block up to a blank line that had a known field. Valid during the call only. `type`
// and `id` end in a NUL.
typedef struct {
    slice type; // empty when it names none
    slice data; // data lines joined by LF; NULL `data` when it has none
    slice id;   // NULL `data` when it has no id field of its own
    long retry; // milliseconds, or -1
} sse_event;

typedef void sse_handler(void *context, const sse_event *event);

// Zero is a fresh parser.
typedef struct {
    size_t comments;    // comment lines so far
    size_t stray_lines; // lines with an unknown field name that start like JSON
    // Private. `text` holds the event's data, then the unfinished line from `line_start` on, so
    // that a large event is in memory once.
    buffer text, type, id;
    size_t line_start;
    long retry;
    bool started, after_cr, has_id, has_retry;
} sse_parser;

// How the bytes are cut into chunks never changes the events.
void sse_feed(sse_parser *parser, slice chunk, sse_handler *handle, void *context);
// Bytes held for an event that has not ended.
size_t sse_held(const sse_parser *parser);
// Ends the open line and event as a blank line would. The standard drops such an event; this is
// for telling what was in it.
void sse_flush(sse_parser *parser, sse_handler *handle, void *context);
void sse_free(sse_parser *parser);

#endif
