// Runs tasks side by side. Time goes to process starts and to waits, so each revision shares two
// sessions among its tasks, and all waits for silence are one wait.
#include "suite/losses.h"

enum {
    NARROW_WIDTH = 8,
    FULL_WIDTH = 32,
    OWN_SESSIONS_WIDTH = 2,
    MOST_RESTARTS = 4,
    MOST_SECOND_TRIES = 12
};
// After a first wait in full, the second try of a lost task waits this long.
static const double second_try_seconds = 2;
static const double farewell_seconds = 0.1;

static loop *events_of(const plan *of) {
    return of->run->client->events;
}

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

static void finish_session(session *s) {
    if (s && s->process && !s->ended) { // what it prints on its way out counts too
        s->client->outlives_stdin |= !session_await_exit(
            s, s->client->outlives_stdin ? farewell_seconds : second_try_seconds);
    }
    if (s) {
        session_close(s);
    }
}

static void run_probe(probe *p) {
    p->task->state = TASK_STARTED;
    p->memory = arena_new();
    p->item = p->task->item;
    p->doing = p->task->kind->name;
    p->task->kind->run(p);
    if (p->needs_health_check) {
        losses_check_health(p);
    }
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
    run_probe(p);
    p->lane->one_by_one |= session_is_shared(p->session) && (p->lost || p->session->garbled_at > 0);
    p->lane->active--;
}

static bool open_session(session *s, bool capable) {
    bool opened = s->initialized || session_open(s, capable);
    s->timeout = 0;
    // A modern server needs no opening; this one only waited for its start.
    return opened || (s->revision == REVISION_MODERN && s->opening->outcome == OUTCOME_ANSWERED);
}

static bool is_idle(void *context) {
    return ((const lane *)context)->active == 0;
}

// Gives the lane a live session, opened unless `at` comes before the opening.
static bool make_ready(lane *in, place at) {
    run *of = in->plan->run;
    if (!is_live(in->session)) {
        loop_wait(events_of(in->plan), is_idle, in, NEVER);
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
        in->opened = open_session(in->session, in->is_main);
        if (!in->opened) {
            if (in->session->stream && in->session->stream->unreachable) {
                loop_halt(events_of(in->plan), "the server stopped serving: %s",
                          in->session->failure);
            }
            // Perhaps it holds a lock or a port: its tasks wait until it can run alone.
            in->given_up = of->found.one_process || !in->session->process;
            of->found.one_process |= in->session->process != NULL;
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
} turn;

static bool has_room(void *context) {
    const turn *next = context;
    return next->in->active < width_of(next->in, next->at);
}

static void start_wave(lane *in, place at) {
    plan *of = in->plan;
    loop *events = events_of(of);
    for (size_t i = 0; i < of->tasks.count && !loop_halted(events); i++) {
        task *next = &of->tasks.items[i];
        if (next->kind->place != at || next->state != TASK_WAITING) {
            continue;
        }
        if (!loop_wait(events, has_room, &(turn){in, at}, NEVER) || !make_ready(in, at)) {
            break;
        }
        probe *p = ARENA_NEW(of->run->memory, probe);
        *p = (probe){.run = of->run, .plan = of, .lane = in, .task = next, .session = in->session};
        in->active++;
        loop_spawn(events, run_in_lane, p, &in->running);
    }
}

static void run_wave(lane *in, place at) {
    loop *events = events_of(in->plan);
    start_wave(in, at);
    loop_outwait(events, is_idle, in, NEVER);
    while (in->running) { // some are parked
        probe_quiet(&(probe){.run = in->plan->run});
        in->quiet_windows++;
        loop_outwait(events, NULL, NULL, 0);
        loop_outwait(events, is_idle, in, NEVER);
    }
}

static void run_on_own_session(void *argument) {
    probe *p = argument;
    place at = p->task->kind->place;
    run *of = p->run;
    p->session = plan_connect(p->plan, NULL);
    of->case_verdict = VERDICT_SKIP;
    bool before_opening = at == PLACE_NEW || at == PLACE_FIRST;
    if (before_opening ? !p->session->ended : open_session(p->session, at != PLACE_SECOND)) {
        if (p->confirming && !of->options->replaying) {
            p->session->timeout =
                fmin(of->options->target.timeout, second_try_seconds) +
                (before_opening && p->session->process ? 2 * p->plan->first->startup : 0);
        }
        run_probe(p);
    } else {
        p->task->state = p->confirming ? TASK_DONE : TASK_LOST;
    }
    // An exit can cost as much as a start, and the lanes show what the server prints on its way
    // out.
    bool routine = p->task->source && p->task->source->built_in && !p->confirming;
    routine ? session_close(p->session) : finish_session(p->session);
}

static bool few_running(void *count) {
    return *(size_t *)count < OWN_SESSIONS_WIDTH;
}

static void run_own_sessions(void *argument) {
    plan *of = argument;
    size_t running = 0;
    for (size_t i = 0; i < of->tasks.count && !loop_halted(events_of(of)); i++) {
        task *next = &of->tasks.items[i];
        if (next->kind->place != PLACE_NEW && next->kind->place != PLACE_FRESH) {
            continue;
        }
        if (of->run->options->replaying || of->run->found.one_process ||
            of->run->options->target.jobs == 1) {
            next->state = TASK_LOST; // so it runs alone, at the end
            continue;
        }
        if (of->run->found.channel == CHANNEL_STDIO) {
            loop_wait(events_of(of), few_running, &running, NEVER);
        }
        probe *p = ARENA_NEW(of->run->memory, probe);
        *p = (probe){.run = of->run, .plan = of, .task = next};
        loop_spawn(events_of(of), run_on_own_session, p, &running);
    }
    loop_join(events_of(of), &running);
}

static void run_second_lane(void *argument) {
    plan *of = argument;
    run_wave(&of->second, PLACE_FIRST);
    run_wave(&of->second, PLACE_SECOND);
    if (of->second.session && !loop_halted(events_of(of))) { // the main lane's tasks use it too
        make_ready(&of->second, PLACE_SECOND);
    }
}

static void stage_valid(void *argument) {
    plan *of = argument;
    plan_prepare(of);
    loop_spawn(events_of(of), run_second_lane, of, &of->opening_second);
    loop_spawn(events_of(of), run_own_sessions, of, &of->apart);
    run_wave(&of->main, PLACE_PREPARE);
    run_wave(&of->main, PLACE_MAIN);
    run_wave(&of->main, PLACE_FEATURES);
    (session_is_shared(of->first) ? run_wave : start_wave)(&of->main, PLACE_ALONE);
    run_wave(&of->main, PLACE_FLOWS);
    loop_join(events_of(of), &of->opening_second);
    if (of->run->found.channel != CHANNEL_STDIO) {
        loop_join(events_of(of), &of->apart); // they share the server with what comes next
    }
}

static void stage_last(void *argument) {
    run_wave(&((plan *)argument)->main, PLACE_LAST);
}

static void end_main_lane(void *argument) {
    plan *of = argument;
    if (session_is_shared(of->first)) { // for what comes late: a second response, more progress
        probe_quiet(&(probe){.run = of->run});
    }
    run_wave(&of->main, PLACE_END_MAIN);
    finish_session(of->main.session);
}

static void end_second_lane(plan *of) {
    run_wave(&of->second, PLACE_INVALID);
    run_wave(&of->second, PLACE_END_SECOND);
    finish_session(of->second.session);
}

static void stage_end(void *argument) {
    plan *of = argument;
    loop_spawn(events_of(of), end_main_lane, of, &of->apart);
    end_second_lane(of);
    loop_join(events_of(of), &of->apart);
}

// What could not run beside others runs now, with nothing else going on.
static void stage_alone(void *argument) {
    plan *of = argument;
    run *in = of->run;
    if (in->found.one_process) {
        of->second = (lane){.plan = of};
        run_second_lane(of);
        end_second_lane(of);
    }
    for (size_t i = 0, tries = 0; i < of->tasks.count && !loop_halted(events_of(of)); i++) {
        task *next = &of->tasks.items[i];
        bool never_ran = next->kind->place == PLACE_NEW || next->kind->place == PLACE_FRESH;
        if (next->state == TASK_LOST && (never_ran || tries++ < MOST_SECOND_TRIES)) {
            run_on_own_session(&(probe){.run = in, .plan = of, .task = next, .confirming = true});
            run_case_done(in, next);
        }
    }
}

static void run_stage(plan *const *plans, size_t count, void (*stage)(void *), bool together) {
    size_t running = 0;
    for (size_t i = 0; i < count; i++) {
        loop_spawn(events_of(plans[i]), stage, plans[i], &running);
        if (!together || i + 1 == count) {
            loop_join(events_of(plans[i]), &running);
        }
    }
}

void schedule_run(run *of, plan *const *plans, size_t count) {
    bool together = of->options->target.jobs != 1;
    run_stage(plans, count, stage_valid, together);
    run_stage(plans, count, stage_last, together && of->found.channel == CHANNEL_STDIO);
    run_stage(plans, count, stage_end, together);
    run_stage(plans, count, stage_alone, false);
}
