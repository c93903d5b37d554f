#include "campaign/inquiry.h"

#include "campaign/shrink.h"

constexpr int MOST_ATTEMPTS = 600;
constexpr double most_seconds = 20;
constexpr double seconds_for_a_race = 5; // whose trials often mislead
constexpr double grace_seconds = 3;      // past --time
constexpr double linger_seconds = 0.3;
constexpr double brief_patience = 0.25;

bool starts_are_dear(const worker *self) {
    constexpr double dear_seconds = 0.25;
    return self->start_seconds > dear_seconds;
}

inquiry inquiry_new(worker *self, arena *memory, const symptom *seen, bool warm) {
    return (inquiry){.worker = self,
                     .memory = memory,
                     .seen = *seen,
                     .patience = round_patience(self),
                     .deadline = client_now(self->stage.client) + most_seconds,
                     .warm = warm};
}

static bool matches(const inquiry *q, const symptom *other) {
    return other->kind == q->seen.kind && other->rule == q->seen.rule &&
           (!q->exact || other->kind != SYMPTOM_CRASH ||
            finding_signature(other, SIGNATURE_WORDS) ==
                finding_signature(&q->seen, SIGNATURE_WORDS));
}

// With `alone`, the trial is kept from what went before, as far as is cheap if it is warm.
static void prepare(const inquiry *q, bool alone) {
    stage *server = &q->worker->stage;
    bool spoilt =
        server->off_era || (server->session && server->session->disturbed && q->seen.rule);
    if (spoilt || (alone && (!q->warm || server->era->channel != CHANNEL_STDIO))) {
        stage_close(server, !q->warm);
    }
}

static bool shows_on(inquiry *q, const script *moves, bool alone) {
    stage *server = &q->worker->stage;
    performance show = {
        .memory = arena_new(), .moves = moves, .patience = q->patience, .linger = q->linger};
    prepare(q, alone);
    q->attempts++;
    stage_play(server, &show);
    q->took = client_now(server->client) - show.started_at;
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

// One move that did it alone needs no state, so its variants share a session.
static bool still_shows(void *context, const script *candidate) {
    inquiry *q = context;
    return shows_on(q, candidate, q->several || !candidate->count);
}

static bool may_go_on(void *context) {
    const inquiry *q = context;
    const client *owner = q->worker->stage.client;
    return q->attempts < MOST_ATTEMPTS && client_now(owner) < q->deadline &&
           !loop_halted(owner->events) && !worker_out_of_time(q->worker, grace_seconds);
}

// One by one, the symptom shows right after its cause; at once, a race shows too.
static bool shows_either_way(inquiry *q, script *moves) {
    script serial = {0};
    script_append(q->memory, &serial, moves, 0);
    script_serialise(&serial);
    bool shown = shows_on(q, &serial, true);
    *moves = shown ? serial : *moves;
    if (shown || (moves->count > 1 && shows_on(q, moves, true))) {
        moves->count = q->seen.played;
        return true;
    }
    return false;
}

bool inquiry_reproduce(inquiry *q, script *moves) {
    const symptom first = q->seen;
    script round = round_history(q->worker, q->memory, 1, first.played);
    if (first.culprit != NO_CULPRIT) {
        *moves = (script){&round.items[first.culprit], 1};
        if (shows_either_way(q, moves)) {
            return true;
        }
    }
    *moves = round;
    if (shows_either_way(q, moves)) {
        return true;
    }
    *moves = round_history(q->worker, q->memory, ROUNDS_REMEMBERED, first.played);
    if (moves->count > round.count && may_go_on(q) && shows_on(q, moves, true)) {
        moves->count = q->seen.played;
        return true;
    }
    q->linger = linger_seconds;
    return first.kind == SYMPTOM_CRASH && shows_on(q, moves, true);
}

bool inquiry_is_hopeless(const inquiry *q, const script *moves) {
    return starts_are_dear(q->worker) && (script_is_race(moves) || q->seen.stream_only);
}

void inquiry_shrink(inquiry *q, script *moves) {
    shrinker by = {q->memory, q->worker->pool->era, still_shows, may_go_on, q};
    bool waited = symptom_is_wait(&q->seen);
    q->exact = q->several = true;
    if (inquiry_is_hopeless(q, moves)) {
        q->deadline = client_now(q->worker->stage.client) + seconds_for_a_race;
    }
    if (waited) {
        q->patience = fmin(q->patience, brief_patience + 10 * q->worker->stage.client->latency);
    }
    if (moves->count > 1 || q->seen.culprit == NO_CULPRIT) {
        shrink_steps(&by, moves);
    }
    q->several = moves->count > 1;
    if (!waited || !moves->count ||
        !avoid_is_slow_call(q->worker, &moves->items[moves->count - 1])) {
        shrink_moves(&by, moves);
    }
}

bool inquiry_confirm(inquiry *q, const script *moves) {
    q->exact = false;
    q->patience =
        symptom_is_wait(&q->seen) ? q->worker->options->target.timeout : round_patience(q->worker);
    stage_close(&q->worker->stage, true);
    return shows_on(q, moves, true);
}

void inquiry_try_plain_call(const inquiry *q, const move *one) {
    worker *self = q->worker;
    const corpus *pool = self->pool;
    const listed *tool = move_tool(pool->era, one);
    account *known = avoid_account(self, &(move){.body = one->body});
    for (size_t i = 0; tool && !known->answered && !known->tried && i < pool->calls.count; i++) {
        const script *plain = &pool->calls.items[i]->moves;
        if (move_tool(pool->era, &plain->items[0]) == tool) {
            performance show = {
                .memory = arena_new(), .moves = plain, .patience = round_patience(self)};
            stage_play(&self->stage, &show);
            known->tried = true;
            known->answered = show.sent[0] && exchange_succeeded(show.sent[0]);
            stage_release(&self->stage, &show);
            arena_free(show.memory);
        }
    }
}

bool inquiry_was_slow(const inquiry *q) {
    return q->took > brief_patience;
}
