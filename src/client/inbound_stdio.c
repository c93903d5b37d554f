// Lines of stdout to messages. It recovers what it can, so that one fault stays one failure.
#include "client/inbound.h"

#include <string.h>

constexpr int SPREAD_LIMIT = 16 << 20;
constexpr int MOST_PER_LINE = 4096;
constexpr int SNIFFED = 4096;

static message parse(session *s, slice bytes, unsigned framing) {
    message parsed = {.session = s, .bytes = bytes, .framing = framing, .memory = arena_new()};
    parsed.document = json_parse(parsed.memory, bytes);
    return parsed;
}

static void deliver(session *s, slice bytes, unsigned framing) {
    message parsed = parse(s, bytes, framing);
    route_message(&parsed);
}

static bool mentions_jsonrpc(slice bytes) {
    return slice_contains(bytes, "\"jsonrpc\"");
}

// Where a message starts after text that lacks its own newline, or 0.
static size_t glued_message_start(slice line) {
    size_t start = slice_find(slice_part(line, 0, SNIFFED), slice_of("{\""));
    return start != SIZE_MAX && mentions_jsonrpc(slice_from(line, start)) ? start : 0;
}

// Text such as `sent: {...}` logs a message and is not one, unless it is the answer we wait for.
static bool answers_open_request(const session *s, slice bytes) {
    arena *memory = arena_new();
    const cJSON *value = json_read(memory, bytes);
    bool answers = false;
    for (size_t i = 0; i < s->exchange_count && !json_get(value, "method"); i++) {
        answers |= s->exchanges[i]->outcome == OUTCOME_OPEN &&
                   json_equal(s->exchanges[i]->id, json_get(value, "id"));
    }
    arena_free(memory);
    return answers;
}

static void take_whole(session *s, slice line, unsigned framing, message parsed) {
    for (size_t count = 0; count < MOST_PER_LINE; count++) {
        size_t end = parsed.document.flaw_at[JSON_TRAILING];
        bool shared = cJSON_IsObject(parsed.document.value) &&
                      json_flawed(&parsed.document, JSON_TRAILING) && line.data[end] == '{';
        if (!shared) {
            break;
        }
        arena_free(parsed.memory);
        framing |= FRAMING_SHARED;
        deliver(s, slice_part(line, 0, end), framing);
        line = slice_from(line, end);
        parsed = parse(s, line, framing);
    }
    size_t start = parsed.document.value ? 0 : glued_message_start(line);
    if (start && answers_open_request(s, slice_from(line, start))) {
        arena_free(parsed.memory);
        deliver(s, slice_part(line, 0, start), 0);
        s->noisy = true;
        parsed = parse(s, slice_from(line, start), framing);
    }
    route_message(&parsed);
}

static void give_up_spread(session *s) {
    if (s->spread.len) {
        deliver(s, slice_trim(buffer_slice(&s->spread)), 0);
        buffer_clear(&s->spread);
    }
}

// Adds a line to a value that began on an earlier one. False when it does not belong there.
static bool continue_spread(session *s, slice line) {
    if (slice_starts(line, "{\"") && slice_ends(line, "}") && mentions_jsonrpc(line)) {
        give_up_spread(s);
        return false;
    }
    buffer_byte(&s->spread, '\n');
    buffer_add(&s->spread, line);
    // A value ends on a line that is not indented, so only there is it parsed again.
    if (!slice_starts(line, " ") && !slice_starts(line, "\t") &&
        (slice_ends(line, "}") || slice_ends(line, "]"))) {
        message parsed = parse(s, buffer_slice(&s->spread), FRAMING_SPREAD);
        if (!json_flawed(&parsed.document, JSON_TRUNCATED) ||
            ++s->spread_parses > MOST_PER_LINE / 64) {
            route_message(&parsed);
            buffer_clear(&s->spread);
            return true;
        }
        arena_free(parsed.memory);
    }
    if (s->spread.len > SPREAD_LIMIT) {
        give_up_spread(s);
    }
    return true;
}

static void take_line(session *s, slice line, unsigned framing) {
    if (slice_ends(line, "\r")) {
        line.len--;
        framing |= FRAMING_CRLF;
    }
    if (s->spread.len && continue_spread(s, line)) {
        return;
    }
    message parsed = parse(s, line, framing);
    if (json_flawed(&parsed.document, JSON_TRUNCATED) && slice_starts(line, "{") &&
        line.len < SPREAD_LIMIT) {
        arena_free(parsed.memory);
        buffer_add(&s->spread, line);
        s->spread_parses = 0;
    } else {
        take_whole(s, line, framing, parsed);
    }
}

static void on_line(void *context, slice line) {
    take_line(context, line, 0);
}

static void flush_whole_message(session *s) {
    slice rest = buffer_slice(&s->lines.partial);
    if (!slice_ends(slice_trim(rest), "}")) {
        return;
    }
    message parsed = parse(s, rest, FRAMING_UNTERMINATED);
    if (parsed.document.value) {
        s->client->unterminated = true;
        take_whole(s, rest, FRAMING_UNTERMINATED, parsed);
        buffer_clear(&s->lines.partial);
    } else {
        arena_free(parsed.memory);
    }
}

void inbound_flush_stdout(session *s) {
    give_up_spread(s);
    flush_whole_message(s);
}

size_t inbound_stdout(void *context, slice bytes) {
    session *s = context;
    s->heard_at = client_now(s->client);
    lines_feed(&s->lines, bytes, on_line, s);
    if (s->client->unterminated) {
        flush_whole_message(s);
    }
    return s->lines.partial.len + s->spread.len;
}

void inbound_stdout_end(void *context) {
    session *s = context;
    slice rest = buffer_slice(&s->lines.partial);
    // What a dying or killed server leaves half written says nothing about its framing.
    bool cut_off = slice_starts(rest, "{") && !slice_ends(rest, "}");
    if (!s->stopping) {
        inbound_flush_stdout(s);
        if (cut_off) {
            transcript_add(s, NULL, ENTRY_RECEIVED, rest);
        } else if (s->lines.partial.len) {
            deliver(s, buffer_slice(&s->lines.partial), FRAMING_UNTERMINATED);
        }
    }
    buffer_free(&s->lines.partial);
    buffer_free(&s->spread);
    route_channel_end(s,
                      cut_off ? "its stdout ended in the middle of a message" : "its stdout ended");
}
