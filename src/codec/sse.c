#include "codec/sse.h"

#include <string.h>

static void replace(buffer *field, slice value) {
    buffer_clear(field);
    buffer_add(field, value);
}

static void end_event(sse_parser *parser, sse_handler *handle, void *context) {
    sse_event event = {.type = buffer_slice(&parser->type),
                       .retry = parser->has_retry ? parser->retry : -1};
    if (parser->line_start) {
        event.data = (slice){parser->text.data, parser->line_start - 1};
    }
    if (parser->has_id) {
        event.id = buffer_slice(&parser->id);
    }
    if (event.data.data || parser->has_id || parser->has_retry) {
        handle(context, &event);
    }
    buffer_clear(&parser->text);
    buffer_clear(&parser->type);
    parser->line_start = 0;
    parser->has_id = parser->has_retry = false;
}

static void read_retry(sse_parser *parser, slice value) {
    static const long longest = 100000000;
    long retry = 0;
    for (size_t i = 0; i < value.len; i++) {
        if (value.data[i] < '0' || value.data[i] > '9') {
            return;
        }
        retry = retry < longest ? retry * 10 + (value.data[i] - '0') : retry;
    }
    if (value.len) {
        parser->retry = retry;
        parser->has_retry = true;
    }
}

static void end_line(sse_parser *parser, sse_handler *handle, void *context) {
    slice line = slice_from(buffer_slice(&parser->text), parser->line_start);
    line = parser->started ? line : slice_without_bom(line);
    parser->started = true;
    if (line.len == 0) {
        end_event(parser, handle, context);
        return;
    }
    slice value = line;
    slice name = slice_next(&value, ':');
    value = slice_from(value, slice_starts(value, " "));
    parser->text.len = parser->line_start;
    if (slice_is(name, "data")) {
        memmove(parser->text.data + parser->line_start, value.data, value.len);
        parser->text.len += value.len;
        buffer_byte(&parser->text, '\n');
        parser->line_start = parser->text.len;
    } else if (slice_is(name, "event")) {
        replace(&parser->type, value);
    } else if (slice_is(name, "id") && !memchr(value.data, '\0', value.len)) {
        replace(&parser->id, value);
        parser->has_id = true;
    } else if (slice_is(name, "retry")) {
        read_retry(parser, value);
    } else {
        parser->comments += name.len == 0;
        parser->stray_lines += slice_starts(name, "{");
    }
}

void sse_feed(sse_parser *parser, slice chunk, sse_handler *handle, void *context) {
    while (chunk.len) {
        if (parser->after_cr && chunk.data[0] == '\n') {
            chunk = slice_from(chunk, 1);
        }
        size_t len = 0;
        while (len < chunk.len && chunk.data[len] != '\n' && chunk.data[len] != '\r') {
            len++;
        }
        buffer_add(&parser->text, slice_part(chunk, 0, len));
        parser->after_cr = len < chunk.len && chunk.data[len] == '\r';
        if (len < chunk.len) {
            end_line(parser, handle, context);
        }
        chunk = slice_from(chunk, len + 1);
    }
}

size_t sse_held(const sse_parser *parser) {
    return parser->text.len + parser->type.len + (parser->has_id ? parser->id.len : 0);
}

void sse_flush(sse_parser *parser, sse_handler *handle, void *context) {
    if (parser->text.len > parser->line_start) {
        end_line(parser, handle, context);
    }
    end_event(parser, handle, context);
}

void sse_free(sse_parser *parser) {
    buffer_free(&parser->text);
    buffer_free(&parser->type);
    buffer_free(&parser->id);
}
