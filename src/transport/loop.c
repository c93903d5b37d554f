#include "transport/loop.h"

#include "transport/fiber.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

constexpr int MESSAGE_LIMIT_MB = 64;
constexpr int LONGEST_POLL_MS = 60000;

typedef struct {
    fiber *worker;
    size_t *running;
    loop_condition *ready;
    void *argument;
    double deadline;
    bool busy, through_halt;
} job_slot;

struct loop {
    arena *memory;
    double origin;
    LIST(job_slot *) jobs;
    job_slot *current;
    size_t busy;
    watch **watches; // a removed one is NULL until the next poll
    struct pollfd *polled;
    size_t watch_count, watch_capacity;
    watch signals;
    double doze;
    const char *halt;
    bool interrupted;
    const void *large_reader;
};

static const int handled_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
// A signal handler can reach nothing but a global.
static volatile sig_atomic_t signal_pipe = -1;

static void on_signal(int number) {
    int saved = errno;
    (void)!write(signal_pipe, &(char){(char)number}, 1);
    errno = saved;
}

static void handle_signals(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_NOCLDSTOP};
    for (size_t i = 0; i < COUNT(handled_signals); i++) {
        sigaction(handled_signals[i], &action, NULL);
    }
}

static void read_signals(void *context, short) {
    loop *events = context;
    for (char number; read(events->signals.fd, &number, 1) == 1;) {
        if (number != SIGCHLD) {
            events->interrupted = true;
            loop_halt(events, "the run was interrupted by a signal (%s)", strsignal(number));
        }
    }
    for (size_t i = 0; i < events->watch_count; i++) {
        if (events->watches[i] && events->watches[i]->on_child_exit) {
            events->watches[i]->fire(events->watches[i]->context, 0);
        }
    }
}

loop *loop_new(void) {
    arena *memory = arena_new();
    loop *events = ARENA_NEW(memory, loop);
    events->memory = memory;
    events->origin = loop_now(events);
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) {
        loop_halt(events, "cannot make a pipe: %s", strerror(errno));
    }
    signal_pipe = ends[1];
    events->signals =
        (watch){.fd = ends[0], .events = POLLIN, .fire = read_signals, .context = events};
    loop_watch(events, &events->signals);
    handle_signals(on_signal);
    signal(SIGPIPE, SIG_IGN);
    return events;
}

void loop_free(loop *events) {
    handle_signals(SIG_DFL);
    close(signal_pipe);
    close(events->signals.fd);
    for (size_t i = 0; i < events->jobs.count; i++) {
        fiber_free(events->jobs.items[i]->worker);
    }
    free(events->watches);
    free(events->polled);
    arena_free(events->memory);
}

double loop_now(const loop *events) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9 - events->origin;
}

void loop_watch(loop *events, watch *added) {
    if (events->watch_count == events->watch_capacity) {
        size_t capacity = events->watch_capacity = events->watch_capacity * 2 + 16;
        events->watches = memory_resize(events->watches, capacity * sizeof(watch *));
        events->polled = memory_resize(events->polled, capacity * sizeof(struct pollfd));
    }
    events->watches[events->watch_count++] = added;
}

void loop_unwatch(loop *events, const watch *removed) {
    for (size_t i = 0; i < events->watch_count; i++) {
        if (events->watches[i] == removed) {
            events->watches[i] = NULL;
        }
    }
}

// True if a timer was due.
static bool fire_timers(loop *events) {
    double now = loop_now(events);
    bool fired = false;
    for (size_t i = 0; i < events->watch_count; i++) {
        watch *each = events->watches[i];
        if (each && each->due > 0 && each->due <= now) {
            each->due = 0;
            each->fire(each->context, 0);
            fired = true;
        }
    }
    return fired;
}

static double milliseconds_until(const loop *events, double time) {
    return fmin(fmax(ceil((time - loop_now(events)) * 1000), 0), LONGEST_POLL_MS);
}

void loop_doze(loop *events, double seconds) {
    events->doze = seconds;
}

static void poll_once(loop *events, double until) {
    size_t count = 0;
    for (size_t i = 0; i < events->watch_count; i++) {
        watch *each = events->watches[i];
        if (each) {
            until = each->due > 0 ? fmin(until, each->due) : until;
            events->polled[count] = (struct pollfd){each->events ? each->fd : -1, each->events, 0};
            events->watches[count++] = each;
        }
    }
    events->watch_count = count;
    double wait_ms = milliseconds_until(events, until);
    if (events->doze > 0 && wait_ms > 0 && poll(events->polled, count, 0) == 0) {
        nanosleep(&(struct timespec){.tv_nsec = (long)(events->doze * 1e9)}, NULL);
        wait_ms = milliseconds_until(events, until);
    }
    events->doze = 0;
    poll(events->polled, count, (int)wait_ms);
    for (size_t i = 0; i < count; i++) {
        watch *each = events->watches[i];
        if (each && events->polled[i].revents) {
            each->fire(each->context, events->polled[i].revents);
        }
    }
}

void loop_spawn(loop *events, void (*job)(void *), void *argument, size_t *running) {
    size_t i = 0;
    while (i < events->jobs.count && events->jobs.items[i]->busy) {
        i++;
    }
    if (i == events->jobs.count) {
        LIST_ADD(events->memory, events->jobs, ARENA_NEW(events->memory, job_slot));
        events->jobs.items[i]->worker = fiber_new();
    }
    job_slot *slot = events->jobs.items[i];
    *slot = (job_slot){.worker = slot->worker, .running = running, .busy = true, .deadline = -1};
    fiber_assign(slot->worker, job, argument);
    events->busy++;
    if (running) {
        ++*running;
    }
}

// Resumes each job that can go on. `polled_at` is the time up to which input has been read: a
// deadline after it has not passed yet, however long the jobs take. Returns the next deadline.
static double run_jobs(loop *events, double polled_at, bool *ran) {
    double next = NEVER;
    for (size_t i = 0; i < events->jobs.count; i++) {
        job_slot *slot = events->jobs.items[i];
        if (slot->busy && (slot->deadline <= polled_at || (events->halt && !slot->through_halt) ||
                           (slot->ready && slot->ready(slot->argument)))) {
            *ran = true;
            events->current = slot;
            slot->busy = fiber_resume(slot->worker);
            events->busy -= !slot->busy;
            if (!slot->busy && slot->running) {
                --*slot->running;
            }
        }
        next = slot->busy ? fmin(next, slot->deadline) : next;
    }
    return next;
}

void loop_run(loop *events) {
    bool timers_had_turn = false;
    for (double polled_at = 0; events->busy;) {
        bool ran = false;
        double next = run_jobs(events, polled_at, &ran);
        if (ran) {
            continue;
        }
        // Every HTTP request starts on a timer, which needs no poll of its own. They take turns, so
        // that neither starves the other.
        timers_had_turn = !timers_had_turn && fire_timers(events);
        if (!timers_had_turn) {
            polled_at = loop_now(events);
            poll_once(events, next);
        }
    }
}

static bool wait_for(loop *events, job_slot wish) {
    if (wish.ready && wish.ready(wish.argument)) {
        return true;
    }
    if (events->halt && !wish.through_halt) {
        return false;
    }
    job_slot *slot = events->current;
    wish.worker = slot->worker;
    wish.running = slot->running;
    wish.busy = true;
    wish.deadline = fmax(wish.deadline, loop_now(events)); // at least one poll lies between
    *slot = wish;
    fiber_pause(slot->worker);
    return wish.ready && wish.ready(wish.argument);
}

bool loop_wait(loop *events, loop_condition *ready, void *argument, double deadline) {
    return wait_for(events, (job_slot){.ready = ready, .argument = argument, .deadline = deadline});
}

bool loop_outwait(loop *events, loop_condition *ready, void *argument, double deadline) {
    return wait_for(events, (job_slot){.ready = ready,
                                       .argument = argument,
                                       .deadline = deadline,
                                       .through_halt = true});
}

static bool is_zero(void *count) {
    return *(size_t *)count == 0;
}

void loop_join(loop *events, size_t *running) {
    loop_outwait(events, is_zero, running, NEVER);
}

bool loop_flag_set(void *flag) {
    return *(bool *)flag;
}

bool loop_flag_clear(void *flag) {
    return !*(bool *)flag;
}

void loop_halt(loop *events, const char *format, ...) {
    if (!events->halt) {
        va_list args;
        va_start(args, format);
        events->halt = arena_vformat(events->memory, format, args);
        va_end(args);
    }
}

const char *loop_halted(const loop *events) {
    return events->halt;
}

bool loop_interrupted(const loop *events) {
    return events->interrupted;
}

bool loop_within_limit(loop *events, size_t bytes, const char *what) {
    bool within = bytes <= (size_t)MESSAGE_LIMIT_MB << 20U;
    if (!within) {
        loop_halt(events, "the server sent %s larger than the limit of %d MB", what,
                  MESSAGE_LIMIT_MB);
    }
    return within;
}

bool loop_may_hold(loop *events, const void *reader, size_t bytes) {
    if (!loop_within_limit(events, bytes, "a message")) {
        return false;
    }
    if (!events->large_reader || events->large_reader == reader) {
        events->large_reader = bytes > LOOP_SMALL_MESSAGE ? reader : NULL;
        return true;
    }
    return bytes <= LOOP_SMALL_MESSAGE;
}
