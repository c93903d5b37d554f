#include "suite/lane.h"

#include "suite/losses.h"

constexpr int NARROW_WIDTH = 8;
constexpr int FULL_WIDTH = 32;
constexpr int MOST_RESTARTS = 8;
constexpr double farewell_seconds = 0.1;

static bool is_live(const session *s) {
    return s && !s->ended && !s->closing && !s->expired;
}

static bool may_start_process(const run *in) {
    for (size_t i = 0; in->found.one_process && i < in->found.made.count; i++) {
        const session *s = in->found.made.items[i];
        if ((s->process || s->id || s->stream) && !s->ended) {
            return false;
        }
    }
    return true;
}

void lane_finish_session(session *s) {
    if (s && s->process && !s->ended) {
        s->client->outlives_stdin |= !session_await_exit(
            s, s->client->outlives_stdin ? farewell_seconds : SECOND_TRY_SECONDS);
    }
    if (s) {
        session_close(s);
    }
}

// Invalid input may break an HTTP server. The last task to end checks for all that sent some.
static void check_health(probe *p) {
    if (p->needs_health_check || (p->sent_invalid && !p->lane)) {
        losses_check_health(p);
    }
    if (p->lane) {
        p->lane->unchecked |= p->sent_invalid && !p->needs_health_check;
        while (p->lane->unchecked && p->lane->active == 1) {
            p->lane->unchecked = false;
            losses_check_health(p);
        }
    }
}

void lane_run_probe(probe *p) {
    p->task->state = TASK_STARTED;
    p->memory = arena_new();
    p->item = p->task->item;
    p->doing = p->task->kind->name;
    p->task->kind->run(p);
    check_health(p);
    for (size_t i = 0; i < p->sent.count; i++) {
        exchange *x = p->sent.items[i];
        if (x && x->outcome == OUTCOME_OPEN && exchange_listens(x)) {
            exchange_cancel(x);
        }
        if (x) {
            exchange_release(x);
        }
    }
    p->task->state = p->lost && !p->confirming ? TASK_LOST : TASK_DONE;
    arena_free(p->memory);
}

static void run_in_lane(void *argument) {
    probe *p = argument;
    lane_run_probe(p);
    p->lane->one_by_one |= session_is_shared(p->session) && (p->lost || p->session->garbled_at > 0);
    p->lane->active--;
}

bool lane_open_session(const plan *of, session *s, bool capable) {
    bool opened = s->initialized || session_open(s, capable);
    s->timeout = 0;
    // A modern server needs no opening; this one only waited for its start.
    const exchange *usual = of->first->opening;
    return opened || (s->revision == REVISION_MODERN && s->opening->outcome == OUTCOME_ANSWERED &&
                      !(s->process && usual && usual->result && is_own_failure(s->opening)));
}

static bool is_idle(void *context) {
    return ((const lane *)context)->active == 0;
}

bool lane_make_ready(lane *in, place at) {
    run *of = in->plan->run;
    if (!is_live(in->session)) {
        loop_wait(plan_events(in->plan), is_idle, in, NEVER);
        if (in->session) {
            session_close(in->session);
        }
        if (in->given_up || !may_start_process(of) ||
            (in->session && in->restarts++ >= MOST_RESTARTS)) {
            return false;
        }
        in->session = plan_connect(in->plan, NULL);
        in->opened = false;
    }
    if (!in->opened && at != PLACE_FIRST) {
        in->opened = lane_open_session(in->plan, in->session, in->capable);
        if (!in->opened) {
            if (in->session->stream && in->session->stream->unreachable) {
                loop_halt(plan_events(in->plan), "the server stopped serving: %s",
                          in->session->failure);
            }
            // Perhaps it holds a lock or a port: its tasks wait until it can run alone.
            in->given_up = of->found.one_process || !in->session->process || in->extra;
            of->found.one_process |= in->session->process && !in->extra;
            session_close(in->session);
        }
    }
    return is_live(in->session) && !in->given_up;
}

static size_t width_of(const lane *in, place at) {
    const run *of = in->plan->run;
    bool shared = of->found.channel != CHANNEL_HTTP;
    bool side_by_side =
        at == PLACE_MAIN || at == PLACE_FEATURES || at == PLACE_SECOND || at == PLACE_FLOWS;
    if (at == PLACE_LAST || (shared && !side_by_side) || in->one_by_one ||
        of->options->target.jobs == 1) {
        return 1;
    }
    return shared && !client_is_distant(of->client) ? NARROW_WIDTH : FULL_WIDTH;
}

typedef struct {
    const lane *in;
    place at;
    const task *previous;
} turn;

// While requests wait for their turn, one more task would only wait too.
static bool has_room(void *context) {
    const turn *next = context;
    const run *of = next->in->plan->run;
    bool previous_has_run = !next->previous || next->previous->state != TASK_TAKEN;
    return next->in->active < width_of(next->in, next->at) &&
           (of->found.channel == CHANNEL_STDIO || (previous_has_run && !of->client->queued));
}

void lane_start(lane *in, place at) {
    plan *of = in->plan;
    loop *events = plan_events(of);
    turn waiting = {in, at, NULL};
    for (size_t i = 0; i < of->tasks.count && !loop_halted(events); i++) {
        task *next = &of->tasks.items[i];
        if (next->kind->place != at || next->state != TASK_WAITING) {
            continue;
        }
        if (!loop_wait(events, has_room, &waiting, NEVER) ||
            (next->state == TASK_WAITING && !lane_make_ready(in, at))) {
            break;
        }
        if (next->state != TASK_WAITING) { // another lane was quicker
            continue;
        }
        next->state = TASK_TAKEN;
        waiting.previous = next;
        probe *p = ARENA_NEW(of->run->memory, probe);
        *p = (probe){.run = of->run, .plan = of, .lane = in, .task = next, .session = in->session};
        in->active++;
        loop_spawn(events, run_in_lane, p, &in->running);
    }
}

void lane_run(lane *in, place at) {
    loop *events = plan_events(in->plan);
    lane_start(in, at);
    loop_outwait(events, is_idle, in, NEVER);
    while (in->running) { // some are parked
        probe_quiet(&(probe){.run = in->plan->run});
        in->quiet_windows++;
        loop_outwait(events, NULL, NULL, 0);
        loop_outwait(events, is_idle, in, NEVER);
    }
}
