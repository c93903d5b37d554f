#include "suite/extra_lanes.h"

#include "suite/lane.h"

// In round trips. A process that takes longer to start costs more than it saves.
enum { LONGEST_START = 10 };

static bool are_worthwhile(const plan *of) {
    const run *in = of->run;
    return session_is_shared(of->first) && client_is_distant(in->client) &&
           of->first->startup <= LONGEST_START * in->client->latency && !in->options->target.jobs &&
           !in->options->replaying;
}

// By then it is known whether the server can run twice.
static bool second_has_started(void *context) {
    const plan *of = context;
    return !of->opening_second || (of->second.session && of->second.session->startup > 0);
}

static void open_lane(void *in) {
    lane_make_ready(in, PLACE_ALONE);
}

static void open_lanes(void *argument) {
    plan *of = argument;
    if (!loop_wait(plan_events(of), second_has_started, of, NEVER) || of->run->found.one_process) {
        return;
    }
    for (; of->extra_count < EXTRA_LANES; of->extra_count++) {
        lane *added = &of->extras[of->extra_count];
        *added = (lane){.plan = of, .capable = true, .extra = true};
        loop_spawn(plan_events(of), open_lane, added, &of->on_extras);
    }
}

void extra_lanes_open(plan *of) {
    if (are_worthwhile(of)) {
        loop_spawn(plan_events(of), open_lanes, of, &of->on_extras);
    }
}

static void run_alone(void *in) {
    lane_run(in, PLACE_ALONE);
}

static void run_invalid(void *argument) {
    lane *in = argument;
    lane_run(in, PLACE_INVALID);
    lane_finish_session(in->session);
    in->given_up = true;
}

bool extra_lanes_start(plan *of, place at) {
    extra_lanes_join(of);
    for (size_t i = 0; i < of->extra_count; i++) {
        loop_spawn(plan_events(of), at == PLACE_ALONE ? run_alone : run_invalid, &of->extras[i],
                   &of->on_extras);
    }
    return of->extra_count > 0;
}

void extra_lanes_join(plan *of) {
    loop_join(plan_events(of), &of->on_extras);
}
