// From a symptom to a finding: it must happen again, survive shrinking, still be the server's
// fault once it is plain what causes it, and then show on a fresh process.
#include "campaign/inquiry.h"

#include <unistd.h>

constexpr int MOST_STEPS = 300;

typedef enum {
    RULING_UNSEEN,      // it did not happen again
    RULING_UNCONFIRMED, // it did, but not in the end
    RULING_EXCUSED,     // a correct server could have done the same
    RULING_KNOWN,
    RULING_CONFIRMED,
} ruling;

// What is known of a symptom so far.
typedef struct {
    inquiry trials;
    script moves;
    ruling ruling;
    const char *draft; // the path under which it would outlive a kill
} dossier;

static bool holds_large_number(const cJSON *value) {
    bool found = cJSON_IsNumber(value) && fabs(value->valuedouble) > 1;
    JSON_EACH (child, value) {
        found |= holds_large_number(child);
    }
    return found;
}

// A tool that never returned, or that was given much to do while the server went on serving.
static bool may_be_slow(const inquiry *q, const move *one) {
    move as_valid = {.body = one->body};
    return move_tool(q->worker->pool->era, one) &&
           (avoid_is_slow_call(q->worker, one) || !avoid_account(q->worker, &as_valid)->answered ||
            (q->seen.kind == SYMPTOM_SILENCE &&
             holds_large_number(json_at(one->body, "/params/arguments"))));
}

// Whether the move could make a correct server act as this one did.
static bool excuses(const inquiry *q, const move *one) {
    if (q->seen.kind == SYMPTOM_RULE) {
        return !oracle_rule_survives(q->seen.rule, one);
    }
    const cJSON *id = json_get(one->body, "id");
    bool may_cancel = one->shares_id || one->standing == STANDING_OFF_ERA ||
                      (one->standing != STANDING_VALID && id && !id_is_plain(id)) ||
                      slice_contains(move_bytes(q->memory, one), "cancelled");
    return (symptom_is_wait(&q->seen) &&
            (may_be_slow(q, one) || move_hides_call(q->memory, one))) ||
           (q->seen.kind == SYMPTOM_SILENCE && may_cancel);
}

static bool is_servers_fault(const inquiry *q, const script *moves) {
    for (size_t i = 0; i < moves->count; i++) {
        if (excuses(q, &moves->items[i])) {
            return false;
        }
    }
    return moves->count <= MOST_STEPS;
}

static bool is_halted(const worker *self) {
    return loop_halted(self->stage.client->events) != NULL;
}

static ruling rule_on(inquiry *q, const script *moves) {
    // The input that hangs may be the tool's first, as it is when a folder is resumed.
    for (size_t i = 0; symptom_is_wait(&q->seen) && i < moves->count; i++) {
        inquiry_try_plain_call(q, &moves->items[i]);
    }
    if (!is_servers_fault(q, moves)) {
        return RULING_EXCUSED;
    }
    if (archive_knows(q->worker, moves, &q->seen)) {
        return RULING_KNOWN;
    }
    bool shown = !is_halted(q->worker) && inquiry_confirm(q, moves);
    // What has shown twice is not lost to Ctrl-C. A wait may yet have been a slow answer.
    return shown || (is_halted(q->worker) && !symptom_is_wait(&q->seen)) ? RULING_CONFIRMED
                                                                         : RULING_UNCONFIRMED;
}

static void replace_draft(dossier *d, const char *path) {
    if (d->draft && !text_is(d->draft, path)) {
        unlink(d->draft);
    }
    d->draft = path;
}

static const char *save_as(const dossier *d, const char *folder) {
    const inquiry *q = &d->trials;
    return archive_draft(q->worker, q->memory, folder, &d->moves, &q->seen, q->linger);
}

// Where starts are dear, a known crash right after invalid input is not shrunk again.
static bool is_known_crash(const inquiry *q, const script *moves) {
    move *last = moves->count ? &moves->items[moves->count - 1] : NULL;
    return q->seen.kind == SYMPTOM_CRASH && starts_are_dear(q->worker) && last &&
           last->standing != STANDING_VALID && !script_is_race(moves) &&
           archive_knows(q->worker, &(script){last, 1}, &q->seen);
}

// Leaves the dossier as it is if the symptom does not show again.
static void investigate(dossier *d, inquiry trials) {
    script whole = {0};
    if (!inquiry_reproduce(&trials, &whole)) {
        return;
    }
    inquiry *q = &d->trials;
    *q = trials;
    if (is_known_crash(q, &whole)) {
        d->moves = (script){&whole.items[whole.count - 1], 1};
        d->ruling = RULING_KNOWN;
        return;
    }
    d->moves = (script){0};
    script_append(q->memory, &d->moves, &whole, 0);
    bool crash = q->seen.kind == SYMPTOM_CRASH;
    replace_draft(d, save_as(d, crash ? "findings" : "suspects"));
    inquiry_shrink(q, &d->moves);
    // Shrinking may have been misled: by earlier trials if it was warm, or by a race.
    bool unchecked = q->warm && is_halted(q->worker) && is_servers_fault(q, &whole);
    d->ruling = unchecked ? RULING_UNCONFIRMED : rule_on(q, &d->moves);
    bool last_chance = crash && (!q->warm || inquiry_is_hopeless(q, &whole));
    if (unchecked ||
        (d->ruling == RULING_UNCONFIRMED && last_chance && whole.count <= MOST_STEPS)) {
        d->moves = whole;
        q->seen = trials.seen;
        d->ruling = rule_on(q, &d->moves);
    }
}

// Whether to try again with a fresh process for every trial.
static bool deserves_cold_trials(const dossier *d, bool process_died) {
    const inquiry *q = &d->trials;
    if (!q->warm || is_halted(q->worker)) {
        return false;
    }
    if (d->ruling == RULING_UNSEEN) { // after a death the trials began on a fresh process anyway
        return !process_died && !worker_out_of_time(q->worker, 0) && avoid_may_spend(q->worker);
    }
    return d->ruling == RULING_UNCONFIRMED && !inquiry_is_hopeless(q, &d->moves) &&
           !(symptom_is_wait(&q->seen) && inquiry_was_slow(q));
}

static void file_away(dossier *d) {
    const inquiry *q = &d->trials;
    worker *self = q->worker;
    bool real = d->ruling >= RULING_KNOWN;
    bool waited = symptom_is_wait(&q->seen) && d->ruling != RULING_UNSEEN;
    bool suspect =
        !real &&
        (q->seen.kind == SYMPTOM_CRASH || (symptom_is_wait(&q->seen) && is_halted(self))) &&
        self->tally->suspects++ < MOST_FINDINGS;
    if (d->ruling == RULING_CONFIRMED) {
        archive_finding(self, &d->moves, &q->seen, q->linger);
    }
    replace_draft(d, suspect ? save_as(d, "suspects") : NULL);
    self->tally->slow_calls += !real && waited;
    if (real && q->seen.rule) {
        table_put(&self->stage.muted, self->memory, slice_of(q->seen.rule), self);
    }
    if (real && !d->moves.count && q->seen.kind <= SYMPTOM_STUCK) {
        loop_halt(self->stage.client->events, "the server fails without any input");
    }
}

static void keep_from_repeating(const dossier *d, double seconds) {
    const symptom *seen = &d->trials.seen;
    worker *self = d->trials.worker;
    bool reproduced = d->ruling != RULING_UNSEEN;
    const move *culprit = reproduced ? culprit_of(&d->moves, seen) : NULL;
    if (reproduced && seen->kind <= SYMPTOM_STATUS) {
        avoid_learn(self, &d->moves);
    }
    if (d->ruling != RULING_CONFIRMED) {
        self->lost.in_vain += seconds;
        if (culprit && seen->kind <= SYMPTOM_SILENCE) {
            avoid_charge(self, culprit, seconds);
        }
    }
    bool race = script_is_race(&d->moves) || (seen->stream_only && d->ruling != RULING_CONFIRMED);
    if (race && d->ruling != RULING_EXCUSED) {
        self->lost.to_races += seconds;
    } else if (seen->kind == SYMPTOM_CRASH && culprit && culprit->standing != STANDING_VALID) {
        self->lost.to_invalid_input += seconds;
    }
}

static void give_up(worker *self, const script *round, const symptom *seen) {
    archive_finding(self, round, seen, 0);
    loop_halt(self->stage.client->events,
              "the server %s, and the last inputs are saved as they were sent; "
              "with `URL -- COMMAND` they are shrunk and the campaign goes on",
              seen->detail);
}

void triage(worker *self, const symptom *seen) {
    stage *server = &self->stage;
    double start = client_now(server->client);
    arena *memory = arena_new();
    bool owned = stage_owns_server(server);
    bool died = seen->kind <= SYMPTOM_STUCK && !seen->stream_only;
    // A crash or a wait often needs state, so warm trials are worth their risk only to save much.
    bool warm = owned && (seen->kind > SYMPTOM_SILENCE || starts_are_dear(self));
    dossier d = {.trials = inquiry_new(self, memory, seen, warm),
                 .moves = round_history(self, memory, 1, seen->played)};
    // On HTTP+SSE a new stream may bring it back.
    if (seen->kind <= SYMPTOM_STUCK && !owned &&
        !(server->era->channel == CHANNEL_SSE && stage_open(server))) {
        give_up(self, &d.moves, seen);
    } else {
        investigate(&d, d.trials);
        if (deserves_cold_trials(&d, died)) {
            inquiry cold = inquiry_new(self, memory, seen, false);
            cold.deadline = d.trials.deadline; // the time to shrink is shared
            investigate(&d, cold);
        }
        file_away(&d);
        keep_from_repeating(&d, client_now(server->client) - start);
    }
    arena_free(memory);
}
