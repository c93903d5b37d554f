// One thread, one poll(), many jobs. A job is plain sequential code that calls loop_wait; jobs
// switch only there, so they share data without locks.
#ifndef TRANSPORT_LOOP_H
#define TRANSPORT_LOOP_H

#include "base/arena.h"

#include <math.h>

#define NEVER HUGE_VAL

typedef struct loop loop;

// Its owner may change `fd`, `events` and `due` at any time. `fire` must not wait.
typedef struct {
    int fd;       // or -1
    short events; // for poll(); 0 ignores the descriptor
    double due;   // fires once at this time; 0 for no timer
    void (*fire)(void *context, short revents);
    void *context;
    bool on_child_exit; // also fires on SIGCHLD
} watch;

typedef bool loop_condition(void *argument);

// Takes over SIGINT, SIGTERM, SIGHUP (which halt it), SIGCHLD and SIGPIPE. One loop at a time.
loop *loop_new(void);
void loop_free(loop *events);
// Seconds since loop_new.
double loop_now(const loop *events);
void loop_watch(loop *events, watch *added);
void loop_unwatch(loop *events, const watch *removed);

// If the next poll finds nothing, lets input gather for less than a second: each waking costs CPU
// time.
void loop_doze(loop *events, double seconds);

// Starts a job. `running`, unless NULL, counts it until it returns.
void loop_spawn(loop *events, void (*job)(void *), void *argument, size_t *running);
// Runs until every job has returned.
void loop_run(loop *events);
// Pauses the calling job until `ready` holds (true), or until the deadline or a halt (false).
// `ready` may be NULL.
bool loop_wait(loop *events, loop_condition *ready, void *argument, double deadline);
// The same for cleaning up: a halt does not end it.
bool loop_outwait(loop *events, loop_condition *ready, void *argument, double deadline);
// Waits, through a halt, until a `running` count of loop_spawn is 0.
void loop_join(loop *events, size_t *running);
// Conditions on a bool.
bool loop_flag_set(void *flag);
bool loop_flag_clear(void *flag);

// Ends every loop_wait, now and later. The first cause is kept.
PRINTF_LIKE(2, 3) void loop_halt(loop *events, const char *format, ...);
// The cause of the halt, or NULL.
const char *loop_halted(const loop *events);
bool loop_interrupted(const loop *events);

// The buffer budget. A reader reports the bytes that it holds of an unfinished message, and reads
// on only while this is true: one at a time may hold a large one. Past the limit it halts.
bool loop_may_hold(loop *events, const void *reader, size_t bytes);
// The limit alone. `what` completes "the server sent ... larger than the limit".
bool loop_within_limit(loop *events, size_t bytes, const char *what);
constexpr int LOOP_SMALL_MESSAGE = 512 << 10;
// How long a reader waits before it asks again.
#define LOOP_BUDGET_RETRY 0.005

#endif
