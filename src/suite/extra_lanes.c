#include "suite/extra_lanes.h"

#include "suite/lane.h"

// In round trips. A process that takes longer to start costs more than it saves.
constexpr int LONGEST_START = 10;

bool extra_lanes_pay(const run *of, const session *first) {
    return session_is_shared(first) && client_is_distant(of->client) &&
           first->startup <= LONGEST_START * of->client->latency && !of->options->target.jobs &&
           !of->options->replaying;
}

// By then it is known whether the server can run twice, and no needed lane can be crowded out.
static bool second_lanes_have_started(void *context) {
    const run *in = context;
    for (size_t i = 0; i < in->plans.count; i++) {
        const plan *of = in->plans.items[i];
        if (!of->survey ||
            (of->opening_second && !(of->second.session && of->second.session->startup > 0))) {
            return false;
        }
    }
    return true;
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
    if (!loop_wait(plan_events(of), second_lanes_have_started, of->run, NEVER) ||
        of->run->found.one_process) {
        return;
    }
    for (size_t i = 0; i < EXTRA_LANES; i++) {
        of->extras[i] = (lane){.plan = of, .capable = true, .extra = true};
        loop_spawn(plan_events(of), take_alone_tasks, &of->extras[i], &of->on_extras);
    }
}

void extra_lanes_open(plan *of) {
    if (extra_lanes_pay(of->run, of->first)) {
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
