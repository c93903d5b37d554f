// The monitors, fed a whole transcript with no server: how the answers are cut changes no finding.
//
// The first line is a channel (stdio, http or sse) and a revision. Then `>` lines are sent, `<`
// lines are received, `=` lines are an HTTP head with | between its lines, and `.` ends a response.
#include "harness.h"

#include "client/inbound.h"
#include "suite/monitor.h"

#include <stdlib.h>

// The start of a body tells JSON from an event stream, whatever its label.
constexpr int SNIFFED_BYTES = 8;

typedef struct {
    arena *memory;
    rng *dice; // NULL: nothing is cut
    session *on;
    exchange *open; // the HTTP exchange that is being answered
    uint64_t findings;
} player;

static void note(void *context, const rule *which, const finding *what) {
    player *self = context;
    REQUIRE(what->seen.grade == GRADE_HELD || what->seen.message);
    self->findings = self->findings * 31 + which->index * 8 + what->seen.grade;
}

static void receive(player *self, slice bytes) {
    for (bool first = true; bytes.len; first = false) {
        slice chunk = slice_part(bytes, 0, self->dice ? SNIFFED_BYTES : SIZE_MAX);
        if (first || !self->dice) {
            bytes = slice_from(bytes, chunk.len);
        } else {
            chunk = take_chunk(self->memory, &bytes, self->dice);
        }
        self->on->client->unterminated = false; // it makes delivery depend on the cuts, by design
        if (self->on->channel == CHANNEL_STDIO) {
            inbound_stdout(self->on, chunk);
        } else if (self->open && self->open->status && self->open->stream == STREAM_OPEN) {
            inbound_body(self->open, chunk);
        }
    }
}

static void receive_head(player *self, slice line) {
    char *head = arena_text(self->memory, line);
    for (size_t i = 0; i < line.len; i++) {
        head[i] = (char)(head[i] == '|' ? '\n' : head[i]);
    }
    long status = strtol(head, NULL, 10);
    if (self->open && !self->open->status && status >= 200 && status < 600) {
        inbound_head(self->open, (int)status, (slice){head, line.len});
    }
}

static void play_line(player *self, slice line) {
    slice rest = slice_from(line, 1);
    if (slice_starts(line, ">")) {
        request sent = {.memory = self->memory, .raw = rest};
        sent = rest.len ? sent : request_bare(self->memory, "GET");
        exchange *x = session_send(self->on, &sent);
        self->on->opening = self->on->opening ? self->on->opening : x;
        self->open = x->transmitted && x->http_method ? x : NULL;
    } else if (slice_starts(line, "<")) {
        buffer bytes = {0};
        buffer_add(&bytes, rest);
        buffer_byte(&bytes, '\n');
        receive(self, buffer_finish(&bytes, self->memory));
    } else if (slice_starts(line, "=")) {
        receive_head(self, rest);
    } else if (slice_starts(line, ".") && self->open && self->open->status) {
        inbound_end(self->open, HTTP_COMPLETE, "");
        self->open = NULL;
    }
}

static uint64_t play(arena *memory, const catalogue *rules, slice transcript, rng *dice) {
    player self = {.memory = memory, .dice = dice};
    reporter findings = {.rules = rules, .found = note, .context = &self};
    target nowhere = {.timeout = 0}; // so a 429 halts, and nothing waits
    client *owner = client_new(&nowhere, monitor_observer(&findings));
    owner->unpaced = true;
    slice first = slice_next(&transcript, '\n');
    slice over = slice_word(&first);
    revision speaking = revision_parse(first);
    self.on = session_new(owner,
                          slice_is(over, "http")  ? CHANNEL_HTTP
                          : slice_is(over, "sse") ? CHANNEL_SSE
                                                  : CHANNEL_STDIO,
                          speaking < REVISION_COUNT ? speaking : REVISION_MODERN);
    while (transcript.len) {
        play_line(&self, slice_next(&transcript, '\n'));
    }
    if (self.on->channel == CHANNEL_STDIO) {
        inbound_stdout_end(self.on);
    }
    session_free(self.on);
    client_free(owner);
    return self.findings;
}

void fuzz_one(arena *memory, slice input, rng *dice) {
    const catalogue *rules = catalogue_load(memory);
    REQUIRE(play(memory, rules, input, NULL) == play(memory, rules, input, dice));
}
