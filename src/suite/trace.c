#include "suite/trace.h"

#include "codec/base64.h"
#include "codec/utf8.h"

#include <stdio.h>

struct trace {
    FILE *file;
    const secrets *known;
};

trace *trace_open(arena *memory, const char *path, const secrets *known) {
    trace *out = ARENA_NEW(memory, trace);
    *out = (trace){fopen(path, "we"), known};
    return out->file ? out : NULL;
}

void trace_add(trace *out, const session *on, const transcript_entry *entry) {
    static const char *const directions[] = {"sent", "received", "event"};
    arena *memory = arena_new();
    slice bytes = secrets_redact(out->known, memory, entry->bytes);
    buffer line = {0};
    buffer_format(&line, "{\"time\":%.6f,\"channel\":%zu,\"direction\":\"%s\",", entry->time,
                  on->number, directions[entry->direction]);
    if (utf8_valid(bytes)) {
        buffer_text(&line, "\"text\":");
        json_write_string(&line, bytes);
    } else {
        buffer_text(&line, "\"base64\":\"");
        base64_encode(&line, bytes);
        buffer_byte(&line, '"');
    }
    buffer_text(&line, "}\n");
    fwrite(line.data, 1, line.len, out->file);
    buffer_free(&line);
    arena_free(memory);
}

bool trace_close(trace *out) {
    bool written = !ferror(out->file);
    return fclose(out->file) == 0 && written;
}
