// A finding as a case file that `mcpassay replay` can judge.
#include "campaign/worker.h"
#include "results/printable.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *finding_printable(arena *memory, const secrets *known, slice text,
                              const char *line_break) {
    buffer out = {0};
    buffer_text(&out, "");
    for (slice rest = slice_trim(secrets_redact(known, memory, text)); rest.len;) {
        size_t len = printable_prefix(rest);
        buffer_add(&out, slice_part(rest, 0, len));
        if (len < rest.len) {
            buffer_text(&out, rest.data[len] == '\n'                   ? line_break
                              : isspace((unsigned char)rest.data[len]) ? " "
                                                                       : "?");
        }
        rest = slice_from(rest, len + 1);
    }
    return buffer_finish(&out, memory).data;
}

// A trace or a runtime's version may follow the line that says what went wrong.
static slice last_complaint(slice text) {
    slice line = {0};
    slice complaint = {0};
    for (slice rest = slice_trim(text); rest.len;) {
        line = slice_next(&rest, '\n');
        bool complains = slice_contains(line, "Error: ") || slice_contains(line, "Exception: ") ||
                         slice_starts(line, "panic: ") || slice_contains(line, " panicked at ");
        complaint = complains && !slice_starts(line, "Caused by: ") ? line : complaint;
    }
    return complaint.len ? complaint : line;
}

uint64_t finding_signature(const symptom *seen, size_t words) {
    slice line = last_complaint(seen->last_words);
    uint64_t hash = slice_hash(slice_of(seen->detail));
    // What is quoted is likely to be the input.
    line = slice_next(&line, '"');
    line = slice_next(&line, '\'');
    for (size_t count = 0; line.len && count < words;) {
        slice word = next_word(&line);
        if (word_is_lasting(word)) {
            hash = hash_mix(hash, slice_hash(word));
            count++;
        }
    }
    return hash;
}

static const char *rule_of(const script *moves, const symptom *seen) {
    bool valid = true;
    for (size_t i = 0; i < moves->count; i++) {
        valid &= moves->items[i].standing == STANDING_VALID;
    }
    return seen->kind == SYMPTOM_RULE     ? seen->rule
           : seen->kind == SYMPTOM_STATUS ? RULE_SERVER_ERROR
           : seen->kind > SYMPTOM_STATUS  ? RULE_AGREEMENT
           : valid                        ? "jsonrpc.response.sent"
                                          : RULE_ROBUSTNESS;
}

const move *culprit_of(const script *moves, const symptom *seen) {
    if (seen->culprit < moves->count) {
        return &moves->items[seen->culprit];
    }
    const move *last = moves->count ? &moves->items[moves->count - 1] : NULL;
    for (size_t i = 0; i < moves->count; i++) {
        last = moves->items[i].standing != STANDING_VALID ? &moves->items[i] : last;
    }
    return last;
}

static bool is_large(arena *memory, const move *one) {
    constexpr int LARGE = 60000;
    return move_bytes(memory, one).len > LARGE;
}

// Raw bytes carry an Mcp-Method that is no change.
static const char *changed_header(const move *one) {
    for (size_t i = 0; i < one->headers.count; i++) {
        if (!one->raw.data || !text_is(one->headers.items[i].name, "Mcp-Method")) {
            return one->headers.items[i].name;
        }
    }
    return NULL;
}

static const char *subject_of(arena *memory, const session *era, const move *one) {
    const char *method = body_is_enveloped(one->body) ? method_known(move_method(one)) : NULL;
    const char *place = move_place(era, one);
    const char *subject =
        method && place != method ? arena_format(memory, "%s %.60s", method, place) : place;
    const char *name = changed_header(one);
    return name ? arena_format(memory, "%s with a changed %s header", subject, name) : subject;
}

static const char *title_of(arena *memory, const session *era, const script *moves,
                            const symptom *seen) {
    constexpr int FEW = 12;
    const move *one = culprit_of(moves, seen);
    const char *subject = !one ? "its opening"
                          : moves->count > FEW && seen->culprit == NO_CULPRIT
                              ? arena_format(memory, "%zu inputs", moves->count)
                              : subject_of(memory, era, one);
    switch (seen->kind) {
    case SYMPTOM_CRASH:
    case SYMPTOM_STUCK:
        return arena_format(memory, "the server %s after %s", seen->detail, subject);
    case SYMPTOM_SERVED:
        return arena_format(memory, "%s is served although its headers differ from its body",
                            subject);
    case SYMPTOM_REFUSED:
        return arena_format(memory, "%s is refused although its headers agree with its body",
                            subject);
    case SYMPTOM_RULE:
        return seen->detail;
    default:
        return arena_format(memory, "%s gets %s", subject, seen->detail);
    }
}

// One finding for each rule of the monitors; otherwise one for each place and set of arguments.
static uint64_t identity_of(arena *memory, const session *era, const script *moves,
                            const symptom *seen) {
    const move *one = culprit_of(moves, seen);
    // A server that dies of one broken message dies of many, each time with other words.
    bool broken = one && one->kind == MOVE_MESSAGE && !body_is_enveloped(one->body);
    // A race is lost by whichever inputs happen to meet, and at no fixed line.
    bool race = seen->kind <= SYMPTOM_SILENCE && script_is_race(moves);
    size_t words = race ? 0 : broken ? 1 : SIGNATURE_WORDS;
    uint64_t hash = seen->kind == SYMPTOM_CRASH ? finding_signature(seen, words) : seen->kind;
    if (seen->kind == SYMPTOM_RULE || !one || is_large(memory, one) ||
        (broken && !changed_header(one)) || race) {
        return hash;
    }
    if (changed_header(one)) {
        return hash_mix(hash,
                        slice_hash(slice_of(arena_lower(memory, slice_of(changed_header(one))))));
    }
    listed *tool = move_tool(era, one);
    const cJSON *declared =
        tool ? json_at(survey_entry(era->survey, tool), "/inputSchema/properties") : NULL;
    cJSON *body = json_copy(memory, one->body);
    for (size_t i = 0; body && i < one->borrowings.count; i++) { // a borrowed argument is one too
        json_set_at(memory, body, one->borrowings.items[i].into, json_string(memory, ""));
    }
    JSON_EACH (argument, json_at(body, "/params/arguments")) {
        hash += json_get(declared, argument->string) ? slice_hash(slice_of(argument->string)) : 0;
    }
    return hash_mix(hash, slice_hash(slice_of(move_place(era, one))));
}

description finding_describe(const worker *self, arena *memory, const script *moves,
                             const symptom *seen) {
    static const char *const kinds[] = {"crash",    "hang",    "no-answer",
                                        "http-5xx", "headers", "headers"};
    const session *era = self->pool->era;
    const char *rule = rule_of(moves, seen);
    uint64_t identity = hash_mix(identity_of(memory, era, moves, seen), slice_hash(slice_of(rule)));
    const char *kind = seen->kind < SYMPTOM_RULE ? kinds[seen->kind] : seen->rule;
    bool robustness = text_is(rule, RULE_ROBUSTNESS);
    slice title = slice_of(title_of(memory, era, moves, seen));
    return (description){rule, finding_printable(memory, self->options->secrets, title, " "),
                         arena_format(memory, "%s%s-%08" PRIx32 ".case",
                                      robustness ? "robustness-" : "", kind, (uint32_t)identity),
                         robustness};
}

static void write_verdict(buffer *out, const session *era, const script *moves, const symptom *seen,
                          double linger) {
    static const char *const expected[] = {
        [SYMPTOM_SILENCE] = "answered", [SYMPTOM_STATUS] = "not status 5xx",
        [SYMPTOM_SERVED] = "refused",   [SYMPTOM_REFUSED] = "not error -32020",
        [SYMPTOM_RULE] = NULL,
    };
    if (expected[seen->kind]) {
        bool listens = move_listens(&moves->items[seen->culprit]);
        buffer_format(out, "< s%zu %s%s\n", seen->culprit + 1,
                      listens ? "notified notifications/subscriptions/acknowledged\n  or " : "",
                      expected[seen->kind]);
        return;
    }
    buffer_text(out, moves->count ? "settle\n" : "");
    for (size_t i = 0; i < moves->count; i++) {
        if (move_listens(&moves->items[i])) {
            buffer_format(out, "cancel s%zu\n", i + 1);
        }
    }
    if (linger > 0) {
        buffer_format(out, "settle %.0f\n", linger * 1000);
    }
    buffer_format(out, "> after ${ping}\n< after answered not error -32603%s\n",
                  era->channel == CHANNEL_HTTP ? " not status 5xx" : "");
}

void finding_write(buffer *out, const worker *self, const script *moves, const symptom *seen,
                   double linger) {
    arena *memory = arena_new();
    session *era = self->pool->era;
    description what = finding_describe(self, memory, moves, seen);
    buffer_format(out, "# Found by mcpassay fuzz in revision %s, with seed %" PRIu64 ".\n",
                  revision_name(era->revision), self->options->seed);
    if (script_is_race(moves)) {
        buffer_text(out, "# Some steps do not wait for each other: it may take several replays.\n");
    }
    if (slice_trim(seen->last_words).len) {
        buffer_format(
            out, "# The end of the server's stderr:\n#   %s\n",
            finding_printable(memory, self->options->secrets, seen->last_words, "\n#   "));
    }
    rules_write_definition(out, what.rule);
    buffer_format(out, "\ncase   %s\nwhen   %s\nrule   %s\n", what.title, script_condition(era),
                  what.rule);
    script_write(out, era, self->options->secrets, moves);
    write_verdict(out, era, moves, seen, linger);
    arena_free(memory);
}
