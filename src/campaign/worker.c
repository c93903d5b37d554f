// A worker spends one session after another on each era of the server. Invalid input blinds some
// monitors on a shared channel for good, so a session gets it only in its later part.
#include "campaign/worker.h"

#include "client/detect.h"
#include "client/gate.h"

#include <stdio.h>

// The first sessions are short, so that a slow server soon sees every era and kind of input. They
// grow fast, as a new process of a JIT-compiled server is several times slower than a warm one.
constexpr int FIRST_SESSION = 1500;
constexpr int GROWTH = 8;
constexpr int LONGEST_SESSION = 192000;
constexpr int FIRST_WIDTH = 4;
constexpr int MOST_IDLE_ROUNDS = 100;
constexpr double tick_interval = 0.2;

bool worker_out_of_time(const worker *self, double grace) {
    return self->options->seconds > 0 &&
           client_now(self->stage.client) >= self->options->seconds + grace;
}

static bool is_done(const worker *self) {
    return loop_halted(self->stage.client->events) || worker_out_of_time(self, 0) ||
           (self->runs && self->tally->inputs >= self->runs);
}

static standing worst_allowed(const worker *self, size_t done, size_t length) {
    if (avoid_invalid_input(self)) {
        return STANDING_VALID;
    }
    return !session_is_shared(self->pool->era) || done * 5 >= length * 4 ? STANDING_OFF_ERA
           : done * 5 >= length * 2                                      ? STANDING_INVALID
                                                                         : STANDING_VALID;
}

static void spend_session(worker *self, corpus *pool, size_t length) {
    self->pool = pool;
    self->stage.era = pool->era;
    for (size_t done = 0, idle = 0; done < length && !is_done(self);) {
        // A finding cannot reach further back than the rounds that are remembered.
        bool last = done + self->width >= length || self->rounds + 1 == ROUNDS_REMEMBERED;
        size_t moves = round_play(self, worst_allowed(self, done, length), last);
        done += moves ? moves : length / MOST_IDLE_ROUNDS + 1;
        if (!moves && ++idle % 2 == 0) { // every place is resting, or known to do harm
            loop_wait(self->stage.client->events, NULL, NULL,
                      client_now(self->stage.client) + tick_interval);
        }
    }
    if (loop_halted(self->stage.client->events) && self->stage.session) {
        self->server_stderr = arena_text(self->memory, session_stderr(self->stage.session));
    }
    stage_close(&self->stage, false);
    self->rounds = 0;
}

static void add_era(worker *self, session *opened) {
    if (opened) {
        const campaign_options *options = self->options;
        text_list idle = gate_idle_globs(self->memory, &options->target.tools,
                                         survey_take(opened, self->memory));
        for (size_t i = 0; self->tick && !self->pools.count && i < idle.count; i++) {
            options->remark(options->context, finding_printable(self->memory, options->secrets,
                                                                slice_of(idle.items[i]), " "));
        }
        if (!opened->id || stage_owns_server(&self->stage)) { // or it may be the only one we get
            session_close(opened);
        }
        corpus *pool = corpus_new(self->memory, opened);
        const cJSON *config = self->options->config;
        corpus_sow_cases(pool, config, &self->cases->findings);
        corpus_sow(pool, config, &self->dice);
        corpus_sow_cases(pool, config, &self->cases->others);
        LIST_ADD(self->memory, self->pools, pool);
    }
}

static void spend_sessions(worker *self) {
    size_t length = self->options->rate > 0 ? FIRST_SESSION / 10 : FIRST_SESSION;
    length = self->runs && self->runs / 2 < length ? self->runs / 2 + 1 : length;
    while (!is_done(self)) {
        for (size_t i = 0; i < self->pools.count; i++) {
            spend_session(self, self->pools.items[i], length / (i + 1) + 1);
        }
        length = length * GROWTH < LONGEST_SESSION ? length * GROWTH : LONGEST_SESSION;
    }
}

static void conduct(void *argument) {
    worker *self = argument;
    client *owner = self->stage.client;
    const char *failure = client_host(owner);
    detection found = failure ? (detection){.failure = failure} : detect(owner);
    self->start_seconds = client_now(owner);
    if (!found.failure) {
        add_era(self, found.modern);
        if (found.legacy_deferred) {
            detect_legacy(owner, &found);
        }
        add_era(self, found.legacy);
        self->stage.used = true;
        spend_sessions(self);
    }
    failure = found.failure ? found.failure : loop_halted(owner->events);
    if (failure && !(loop_interrupted(owner->events) && self->tally->inputs)) {
        snprintf(self->tally->problem, sizeof self->tally->problem, "%s",
                 finding_printable(self->memory, self->options->secrets, slice_of(failure), " "));
    }
    for (size_t i = 0; i < found.made.count; i++) {
        session_close(found.made.items[i]);
        if (found.failure && !slice_of(self->server_stderr).len) {
            self->server_stderr = arena_text(self->memory, session_stderr(found.made.items[i]));
        }
        session_free(found.made.items[i]);
    }
    if (owner->hosted) {
        self->server_stderr = arena_text(self->memory, process_stderr(owner->hosted));
    }
    client_unhost(owner);
    if (self->last_job) {
        self->last_job(self);
    }
}

static void on_tick(void *context, short) {
    worker *self = context;
    self->ticker.due = client_now(self->stage.client) + tick_interval;
    self->tick(self);
}

void worker_run(worker *self) {
    target to = self->options->target;
    to.tools.closed_world = true;
    stage_init(&self->stage, &to, self->options->rules,
               self->options->rate / (double)self->crew->count);
    client *owner = self->stage.client;
    self->width = FIRST_WIDTH;
    for (size_t i = 0; i < ROUNDS_REMEMBERED; i++) {
        self->history[i].memory = arena_new();
    }
    self->ticker =
        (watch){.fd = -1, .due = self->tick ? tick_interval : 0, .fire = on_tick, .context = self};
    loop_watch(owner->events, &self->ticker);
    loop_spawn(owner->events, conduct, self, NULL);
    loop_run(owner->events);
    self->seconds = client_now(owner);
    client_free(owner);
    for (size_t i = 0; i < ROUNDS_REMEMBERED; i++) {
        arena_free(self->history[i].memory);
    }
}
