// From a symptom to a finding: it must happen again on a fresh process, survive shrinking, and
// still be the server's fault once it is plain what causes it.
#include "campaign/shrink.h"
#include "campaign/worker.h"

#include <unistd.h>

enum { MOST_ATTEMPTS = 600, MOST_STEPS = 300 };
static const double most_seconds = 20;
static const double grace_seconds = 3; // past --time
static const double linger_seconds = 0.3;
static const double brief_patience = 0.25;

typedef struct {
    worker *worker;
    arena *memory;
    symptom seen; // as it last showed
    double patience, linger, deadline;
    size_t attempts;
    bool exact;   // another crash does not count
    bool several; // more than one move may be needed
} inquiry;

static bool is_wait(symptom_kind kind) {
    return kind == SYMPTOM_STUCK || kind == SYMPTOM_SILENCE;
}

static bool matches(const inquiry *q, const symptom *other) {
    return other->kind == q->seen.kind && other->rule == q->seen.rule &&
           (!q->exact || other->kind != SYMPTOM_CRASH ||
            finding_signature(other, SIGNATURE_WORDS) ==
                finding_signature(&q->seen, SIGNATURE_WORDS));
}

static bool shows_on(inquiry *q, const script *moves, bool fresh) {
    stage *server = &q->worker->stage;
    performance show = {
        .memory = arena_new(), .moves = moves, .patience = q->patience, .linger = q->linger};
    if (fresh) {
        stage_close(server, true);
    }
    q->attempts++;
    stage_play(server, &show);
    bool shown = false;
    for (size_t i = 0; i < show.symptoms.count && !shown; i++) {
        shown = matches(q, &show.symptoms.items[i]) && !loop_halted(server->client->events);
        if (shown) {
            q->seen = show.symptoms.items[i];
            q->seen.detail = arena_text(q->memory, slice_of(q->seen.detail));
            q->seen.last_words = arena_copy(q->memory, q->seen.last_words);
        }
    }
    stage_release(server, &show);
    arena_free(show.memory);
    return shown;
}

// One move that did it alone on a fresh process needs no state, so its variants share a process.
static bool still_shows(void *context, const script *candidate) {
    inquiry *q = context;
    const stage *server = &q->worker->stage;
    bool spoilt =
        server->off_era || (server->session && server->session->disturbed && q->seen.rule);
    return shows_on(q, candidate, q->several || spoilt || !candidate->count);
}

static bool may_go_on(void *context) {
    const inquiry *q = context;
    const client *owner = q->worker->stage.client;
    return q->attempts < MOST_ATTEMPTS && client_now(owner) < q->deadline &&
           !loop_halted(owner->events) && !worker_out_of_time(q->worker, grace_seconds);
}

// The last `rounds` rounds as one script, up to where the symptom showed.
static script recent_moves(const inquiry *q, size_t rounds, size_t played) {
    const worker *self = q->worker;
    script moves = {0};
    for (size_t i = self->rounds - rounds; i < self->rounds; i++) {
        script part = self->history[i % ROUNDS_REMEMBERED].moves;
        part.count = i + 1 == self->rounds ? played : part.count;
        script_append(q->memory, &moves, &part, 0);
    }
    return moves;
}

static script one_by_one(const inquiry *q, const script *moves) {
    script serial = {0};
    script_append(q->memory, &serial, moves, 0);
    for (size_t i = 0; i < serial.count; i++) {
        serial.items[i].waits |= serial.items[i].kind <= MOVE_BARE;
    }
    return serial;
}

// One by one, the symptom shows right after its cause; at once, a race shows too.
static bool shows_either_way(inquiry *q, script *moves) {
    script serial = one_by_one(q, moves);
    bool shown = shows_on(q, &serial, true);
    *moves = shown ? serial : *moves;
    if (shown || (moves->count > 1 && shows_on(q, moves, true))) {
        moves->count = q->seen.played;
        return true;
    }
    return false;
}

// Tries more and more of what went before.
static bool reproduce(inquiry *q, const performance *show, script *moves) {
    const symptom first = q->seen;
    size_t remembered =
        q->worker->rounds < ROUNDS_REMEMBERED ? q->worker->rounds : ROUNDS_REMEMBERED;
    if (first.culprit != NO_CULPRIT) {
        script_append(q->memory, moves, &(script){&show->moves->items[first.culprit], 1}, 0);
        if (shows_either_way(q, moves)) {
            return true;
        }
    }
    *moves = recent_moves(q, 1, first.played);
    if (shows_either_way(q, moves)) {
        return true;
    }
    *moves = recent_moves(q, remembered, first.played);
    if (remembered > 1 && may_go_on(q) && shows_on(q, moves, true)) {
        moves->count = q->seen.played;
        return true;
    }
    q->linger = linger_seconds;
    return first.kind == SYMPTOM_CRASH && shows_on(q, moves, true);
}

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
    return (is_wait(q->seen.kind) && (may_be_slow(q, one) || move_hides_call(q->memory, one))) ||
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

// On a fresh process, and for a wait with the whole time-out.
static bool confirm(inquiry *q, const script *moves) {
    q->exact = false;
    q->patience =
        is_wait(q->seen.kind) ? q->worker->options->target.timeout : round_patience(q->worker);
    return is_servers_fault(q, moves) && shows_on(q, moves, true);
}

static void shrink_in_stages(inquiry *q, script *moves) {
    shrinker by = {q->memory, q->worker->pool->era, still_shows, may_go_on, q};
    q->exact = q->several = true;
    if (is_wait(q->seen.kind)) {
        q->patience = fmin(q->patience, brief_patience + 10 * q->worker->stage.client->latency);
    }
    if (moves->count > 1 || q->seen.culprit == NO_CULPRIT) {
        shrink_steps(&by, moves);
    }
    q->several = moves->count > 1;
    if (!is_wait(q->seen.kind) || !moves->count ||
        !avoid_is_slow_call(q->worker, &moves->items[moves->count - 1])) {
        shrink_moves(&by, moves);
    }
}

// Returns whether it led to a new finding.
static bool pursue(inquiry *q, script *moves) {
    worker *self = q->worker;
    const symptom reproduced = q->seen;
    const char *draft =
        archive_draft(self, q->memory, q->seen.kind == SYMPTOM_CRASH ? "findings" : "suspects",
                      moves, &q->seen, q->linger);
    script whole = {0};
    script_append(q->memory, &whole, moves, 0);
    shrink_in_stages(q, moves);
    bool halted = loop_halted(self->stage.client->events);
    bool confirmed =
        halted ? !is_wait(q->seen.kind) && is_servers_fault(q, moves) : confirm(q, moves);
    if (!confirmed && q->seen.kind == SYMPTOM_CRASH && whole.count <= MOST_STEPS) {
        *moves = whole; // shrinking may have been misled by a race
        q->seen = reproduced;
        confirmed = confirm(q, moves);
    }
    bool news = confirmed && archive_finding(self, moves, &q->seen, q->linger);
    if (confirmed && q->seen.rule) {
        table_put(&self->stage.muted, self->memory, slice_of(q->seen.rule), self);
    }
    if (!confirmed && (q->seen.kind == SYMPTOM_CRASH || (halted && is_wait(q->seen.kind)))) {
        archive_draft(self, q->memory, "suspects", moves, &q->seen, q->linger);
        self->tally->suspects++;
    }
    unlink(draft);
    self->tally->slow_calls += !confirmed && is_wait(q->seen.kind);
    if (q->seen.kind <= SYMPTOM_STATUS) {
        avoid_learn(self, moves);
    }
    if (confirmed && !moves->count && q->seen.kind <= SYMPTOM_STUCK) {
        loop_halt(self->stage.client->events, "the server fails without any input");
    }
    return news;
}

void triage(worker *self, const performance *show, const symptom *seen) {
    client *owner = self->stage.client;
    double start = client_now(owner);
    inquiry q = {.worker = self,
                 .memory = arena_new(),
                 .seen = *seen,
                 .patience = show->patience,
                 .deadline = start + most_seconds};
    script moves = {0};
    // On HTTP+SSE it may be only the stream that has gone.
    if (seen->kind <= SYMPTOM_STUCK && !stage_owns_server(&self->stage) &&
        !(self->pool->era->channel == CHANNEL_SSE && stage_open(&self->stage))) {
        moves = recent_moves(&q, 1, seen->played);
        archive_finding(self, &moves, seen, 0);
        loop_halt(owner->events,
                  "the server %s, and the last inputs are saved as they were sent; "
                  "with `URL -- COMMAND` they are shrunk and the campaign goes on",
                  seen->detail);
    } else if (reproduce(&q, show, &moves)) {
        bool news = pursue(&q, &moves);
        if (!news && moves.count && seen->kind <= SYMPTOM_SILENCE) {
            avoid_charge(self, culprit_of(&moves, &q.seen), client_now(owner) - start);
        }
    } else if (seen->kind == SYMPTOM_CRASH && self->tally->suspects++ < MOST_FINDINGS) {
        moves = recent_moves(&q, 1, seen->played);
        archive_draft(self, q.memory, "suspects", &moves, seen, 0);
    }
    arena_free(q.memory);
}
