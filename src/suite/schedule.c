// The order of the places. Time goes to process starts and to waits, so each revision shares two
// sessions among its tasks.
#include "suite/extra_lanes.h"
#include "suite/lane.h"

constexpr int OWN_SESSIONS_WIDTH = 2;
constexpr int MOST_SECOND_TRIES = 12;
// For both eras: their lanes alone, and with the sessions beside them.
constexpr int LANE_PROCESSES = 4;
constexpr int USUAL_PROCESSES = LANE_PROCESSES + OWN_SESSIONS_WIDTH;

static void run_on_own_session(void *argument) {
    probe *p = argument;
    place at = p->task->kind->place;
    run *of = p->run;
    p->session = plan_connect(p->plan, NULL);
    of->case_verdict = VERDICT_SKIP;
    bool before_opening = at == PLACE_NEW || at == PLACE_FIRST;
    if (before_opening ? !p->session->ended
                       : lane_open_session(p->plan, p->session, at != PLACE_SECOND)) {
        if (p->confirming && !of->options->replaying) {
            p->session->timeout =
                fmin(of->options->target.timeout, SECOND_TRY_SECONDS) +
                (before_opening && p->session->process ? 2 * p->plan->first->startup : 0);
        }
        lane_run_probe(p);
    } else {
        p->task->state = TASK_LOST;
    }
    // An exit can cost as much as a start, and the lanes show what the server prints on its way
    // out.
    bool routine = p->task->source && p->task->source->built_in && !p->confirming;
    routine ? session_close(p->session) : lane_finish_session(p->session);
}

static bool few_running(void *count) {
    return *(size_t *)count < OWN_SESSIONS_WIDTH;
}

// Whether --jobs is below this number of processes.
static bool allows_fewer_than(const run *of, size_t processes) {
    size_t jobs = of->options->target.jobs;
    return jobs == 1 || (jobs && jobs < processes && of->found.channel == CHANNEL_STDIO);
}

static void run_own_sessions(void *argument) {
    plan *of = argument;
    size_t running = 0;
    for (size_t i = 0; i < of->tasks.count && !loop_halted(plan_events(of)); i++) {
        task *next = &of->tasks.items[i];
        if (next->kind->place != PLACE_NEW && next->kind->place != PLACE_FRESH) {
            continue;
        }
        if (of->run->options->replaying || of->run->found.one_process ||
            allows_fewer_than(of->run, USUAL_PROCESSES)) {
            next->state = TASK_LOST; // so it runs alone, at the end
            continue;
        }
        if (of->run->found.channel == CHANNEL_STDIO) {
            loop_wait(plan_events(of), few_running, &running, NEVER);
        }
        probe *p = ARENA_NEW(of->run->memory, probe);
        *p = (probe){.run = of->run, .plan = of, .task = next};
        loop_spawn(plan_events(of), run_on_own_session, p, &running);
    }
    loop_join(plan_events(of), &running);
}

static void run_second_lane(void *argument) {
    plan *of = argument;
    lane_run(&of->second, PLACE_FIRST);
    lane_run(&of->second, PLACE_SECOND);
    if (of->second.session && !loop_halted(plan_events(of))) { // the main lane's tasks use it too
        lane_make_ready(&of->second, PLACE_SECOND);
    }
}

static void stage_valid(void *argument) {
    plan *of = argument;
    plan_prepare(of);
    loop_spawn(plan_events(of), run_second_lane, of, &of->opening_second);
    loop_spawn(plan_events(of), run_own_sessions, of, &of->apart);
    extra_lanes_open(of);
    lane_run(&of->main, PLACE_PREPARE);
    lane_run(&of->main, PLACE_MAIN);
    lane_run(&of->main, PLACE_FEATURES);
    of->tools_known = true;
    if (session_is_shared(of->first)) {
        lane_run(&of->main, PLACE_ALONE);
    } else {
        lane_start(&of->main, PLACE_ALONE);
    }
    lane_run(&of->main, PLACE_FLOWS);
    loop_join(plan_events(of), &of->on_extras);
    loop_join(plan_events(of), &of->opening_second);
    if (of->run->found.channel != CHANNEL_STDIO) {
        loop_join(plan_events(of), &of->apart); // they share the server with what comes next
    }
}

static void stage_last(void *argument) {
    lane_run(&((plan *)argument)->main, PLACE_LAST);
}

static void end_main_lane(void *argument) {
    plan *of = argument;
    if (session_is_shared(of->first)) { // for what comes late: a second response, more progress
        probe_quiet(&(probe){.run = of->run});
    }
    lane_run(&of->main, PLACE_END_MAIN);
    lane_finish_session(of->main.session);
}

static void end_second_lane(plan *of) {
    extra_lanes_end(of);
    lane_run(&of->second, PLACE_INVALID);
    lane_run(&of->second, PLACE_END_SECOND);
    lane_finish_session(of->second.session);
    loop_join(plan_events(of), &of->on_extras);
}

static void stage_end(void *argument) {
    plan *of = argument;
    loop_spawn(plan_events(of), end_main_lane, of, &of->apart);
    end_second_lane(of);
    loop_join(plan_events(of), &of->apart);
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
    for (size_t i = 0, tries = 0; i < of->tasks.count && !loop_halted(plan_events(of)); i++) {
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
        loop_spawn(plan_events(plans[i]), stage, plans[i], &running);
        if (!together || i + 1 == count) {
            loop_join(plan_events(plans[i]), &running);
        }
    }
}

void schedule_run(run *of, plan *const *plans, size_t count) {
    if (count > 1 && of->found.channel == CHANNEL_STDIO && allows_fewer_than(of, LANE_PROCESSES)) {
        session_close(plans[1]->main.session);
        schedule_run(of, plans, 1);
        if (lane_make_ready(&plans[1]->main, PLACE_MAIN)) {
            schedule_run(of, plans + 1, 1);
        } else {
            plans[1]->blocked = "the server did not start again";
        }
        return;
    }
    bool together = of->options->target.jobs != 1;
    run_stage(plans, count, stage_valid, together);
    run_stage(plans, count, stage_last, together && of->found.channel == CHANNEL_STDIO);
    run_stage(plans, count, stage_end, together);
    run_stage(plans, count, stage_alone, false);
}
