// Runs tasks on the session of a lane. All waits for silence there are one wait.
#ifndef SUITE_LANE_H
#define SUITE_LANE_H

#include "suite/probe.h"

// After a first wait in full, the second try of a lost task waits this long.
#define SECOND_TRY_SECONDS 2.0

// Gives the lane a live session, opened unless `at` comes before the opening.
bool lane_make_ready(lane *in, place at);
// Starts the tasks of one place that no other lane takes first, and waits for all of its tasks.
void lane_run(lane *in, place at);
// The same without the wait, which the next lane_run makes up for.
void lane_start(lane *in, place at);

// These serve a task on a session of its own too.
void lane_run_probe(probe *p);
bool lane_open_session(const plan *of, session *s, bool capable);
// Gives a process time to exit, as what it prints on its way out counts too. `s` may be NULL.
void lane_finish_session(session *s);

#endif
