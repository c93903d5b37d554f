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

static void take_alone_tasks(void *argument) {
    lane *in = argument;
    if (lane_make_ready(in, PLACE_ALONE) &&
        loop_wait(plan_events(in->plan), loop_flag_set, &in->plan->tools_known, NEVER)) {
        lane_run(in, PLACE_ALONE);
    }
}

static void open_lanes(void *argument) {
    plan *of = argument;
    if (!loop_wait(plan_events(of), second_has_started, of, NEVER) || of->run->found.one_process) {
        return;
    }
    for (size_t i = 0; i < EXTRA_LANES; i++) {
        of->extras[i] = (lane){.plan = of, .capable = true, .extra = true};
        loop_spawn(plan_events(of), take_alone_tasks, &of->extras[i], &of->on_extras);
    }
}

void extra_lanes_open(plan *of) {
    if (are_worthwhile(of)) {
        loop_spawn(plan_events(of), open_lanes, of, &of->on_extras);
    }
}

static void take_invalid_tasks(void *argument) {
    lane *in = argument;
    lane_run(in, PLACE_INVALID);
    lane_finish_session(in->session);
    in->given_up = true;
}

void extra_lanes_end(plan *of) {
    for (size_t i = 0; i < EXTRA_LANES && of->extras[i].plan; i++) {
        loop_spawn(plan_events(of), take_invalid_tasks, &of->extras[i], &of->on_extras);
    }
}
