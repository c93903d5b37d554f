#include "suite/evidence.h"

#include <string.h>

constexpr int MARKED_BYTES = 200;
constexpr int LINES_OF_CONTROL = 4;

typedef struct {
    arena *memory;
    const secrets *known;
    evidence *out;
} collector;

// How long the value at `offset` is, within reason.
static size_t value_length(slice bytes, size_t offset) {
    arena *memory = arena_new();
    slice rest = slice_part(bytes, offset, MARKED_BYTES);
    json_document document = json_parse(memory, rest);
    arena_free(memory);
    return json_flawed(&document, JSON_TRAILING) ? document.flaw_at[JSON_TRAILING] : rest.len;
}

static void add_line(const collector *into, const transcript_entry *entry, size_t mark,
                     size_t mark_len) {
    wire_line line = {.direction = entry->direction == ENTRY_SENT       ? WIRE_SENT
                                   : entry->direction == ENTRY_RECEIVED ? WIRE_RECEIVED
                                                                        : WIRE_EVENT,
                      .time = entry->time,
                      .bytes = entry->bytes,
                      .cut_after = entry->full_len - entry->bytes.len,
                      .mark = mark < entry->bytes.len ? mark : 0,
                      .mark_len = mark < entry->bytes.len ? mark_len : 0};
    line = wire_excerpt(into->memory, into->known, line);
    LIST_ADD(into->memory, into->out->wire, line);
}

// What a tool, resource or prompt returns may be private, and is no part of most problems.
static transcript_entry without_private_data(const exchange *x, transcript_entry entry) {
    size_t start = slice_find(entry.bytes, slice_of("\"result\""));
    if (entry.direction == ENTRY_RECEIVED && exchange_runs_handler(x) && start != SIZE_MAX) {
        entry.bytes = slice_part(entry.bytes, 0, start + strlen("\"result\":{"));
    }
    return entry;
}

static void add_log(const collector *into, const exchange *x, size_t count, const cJSON *marked) {
    for (size_t i = 0; i < count; i++) {
        const transcript_entry *entry = &x->log.items[i];
        if (marked && i == x->response_line) {
            add_line(into, entry, json_offset(marked),
                     value_length(entry->bytes, json_offset(marked)));
        } else {
            transcript_entry cut = without_private_data(x, *entry);
            add_line(into, &cut, 0, 0);
        }
    }
}

evidence *evidence_collect(arena *memory, const secrets *known, const finding *what) {
    collector into = {memory, known, ARENA_NEW(memory, evidence)};
    *into.out = (evidence){.case_name = secrets_redact_text(known, memory, what->case_name),
                           .expected = secrets_redact_text(known, memory, what->seen.expected),
                           .actual = secrets_redact_text(known, memory, what->seen.actual),
                           .command = evidence_command(memory, known, what)};
    const exchange *x = what->about;
    if (what->control) {
        size_t count = what->control->log.count;
        add_log(&into, what->control, count < LINES_OF_CONTROL ? count : LINES_OF_CONTROL, NULL);
    }
    // While a monitor looks at a message, the log ends in a cut copy of it.
    bool logged = x && x->log.count && what->bytes.data &&
                  x->log.items[x->log.count - 1].full_len == what->bytes.len;
    if (x) {
        add_log(&into, x, x->log.count - logged, what->bytes.data ? NULL : what->seen.at);
    }
    if (what->bytes.data) {
        transcript_entry entry = {ENTRY_RECEIVED,
                                  what->session ? client_now(what->session->client) : 0,
                                  what->bytes, what->bytes.len};
        size_t mark = what->seen.at ? json_offset(what->seen.at) : what->offset;
        size_t len = what->seen.at ? value_length(what->bytes, mark) : what->offset > 0;
        if (x && !len) {
            entry = without_private_data(x, entry);
        }
        add_line(&into, &entry, mark, len);
    }
    return into.out;
}
