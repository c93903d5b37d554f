#include "transport/process.h"

#include "base/buffer.h"
#include "transport/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int CHUNK = 65536;
constexpr int STDERR_KEPT = 4096;
constexpr int READS_AFTER_EXIT = 32;
constexpr int BACKLOG = 4 << 20;
#define READ_POLL_SECONDS 0.001
enum { INPUT, OUTPUT, ERRORS, LAUNCH_REPORT, PIPES };

struct process {
    loop *events;
    process_listener listener;
    pid_t id;
    watch pipes[LAUNCH_REPORT];
    buffer queued, errors;
    size_t written, held;
    int status;
    bool closing, exited, group_gone, ended;
};

static void close_pipe(watch *pipe) {
    if (pipe->fd >= 0) {
        close(pipe->fd);
    }
    pipe->fd = -1;
}

static void write_queued(void *context, short) {
    process *child = context;
    watch *input = &child->pipes[INPUT];
    slice rest = slice_from(buffer_slice(&child->queued), child->written);
    ssize_t wrote = rest.len ? write(input->fd, rest.data, rest.len) : 0;
    bool broken = wrote < 0 && errno != EAGAIN;
    child->written += wrote > 0 ? (size_t)wrote : 0;
    input->events = POLLOUT;
    if (broken || child->written == child->queued.len) {
        buffer_clear(&child->queued);
        child->written = 0;
        input->events = 0;
        if (broken || child->closing) {
            close_pipe(input);
        }
    }
}

// Delivers one chunk. False when there is none now, or ever.
static bool read_pipe(process *child, int which) {
    char chunk[CHUNK];
    watch *pipe = &child->pipes[which];
    ssize_t got = pipe->fd >= 0 ? read(pipe->fd, chunk, sizeof chunk) : 0;
    if (got <= 0) {
        if (got == 0 || errno != EAGAIN) {
            close_pipe(pipe);
        }
        return false;
    }
    slice bytes = {chunk, (size_t)got};
    if (which == OUTPUT) {
        child->held = child->listener.output(child->listener.context, bytes);
        loop_may_hold(child->events, child, child->held);
    } else {
        buffer_add(&child->errors, bytes);
        if (child->errors.len > STDERR_KEPT) {
            buffer_drop(&child->errors, child->errors.len - STDERR_KEPT);
        }
    }
    return true;
}

static void end_output(process *child) {
    if (!child->ended) {
        child->ended = true;
        close_pipe(&child->pipes[OUTPUT]);
        if (child->listener.ended) {
            child->listener.ended(child->listener.context);
        }
        loop_may_hold(child->events, child, 0);
    }
}

static void on_output(void *context, short) {
    process *child = context;
    watch *pipe = &child->pipes[OUTPUT];
    pipe->events = loop_may_hold(child->events, child, child->held) ? POLLIN : 0;
    if (!pipe->events) {
        pipe->due = loop_now(child->events) + LOOP_BUDGET_RETRY;
    } else if (!read_pipe(child, OUTPUT) && pipe->fd < 0) {
        end_output(child);
    }
}

static void reap(process *child) {
    bool was_running = !child->exited;
    int status = 0;
    if (was_running && waitpid(child->id, &child->status, WNOHANG) == child->id) {
        child->exited = true;
    }
    while (child->exited && !child->group_gone && waitpid(-child->id, &status, WNOHANG) > 0) {
    }
    // Once the group is empty its number may be reused, so it is never signalled again.
    child->group_gone |= child->exited && kill(-child->id, 0) != 0;
    if (was_running && child->exited) {
        // A grandchild may hold the pipes open, so their end is not waited for.
        for (int i = 0; i < READS_AFTER_EXIT && read_pipe(child, ERRORS); i++) {
        }
        for (int i = 0; i < READS_AFTER_EXIT && read_pipe(child, OUTPUT); i++) {
        }
        end_output(child);
    }
}

static void on_errors_or_exit(void *context, short revents) {
    if (revents) {
        read_pipe(context, ERRORS);
    } else {
        reap(context);
    }
}

[[noreturn]] static void become(const launch *command, int ends[PIPES][2], bool joined) {
    setsid();
    dup2(ends[INPUT][0], STDIN_FILENO);
    dup2(ends[joined ? ERRORS : OUTPUT][1], STDOUT_FILENO);
    dup2(ends[ERRORS][1], STDERR_FILENO);
    platform_isolate_child();
    signal(SIGPIPE, SIG_DFL);
    for (size_t i = 0; i < command->environment.count; i++) {
        putenv(command->environment.items[i]);
    }
    bool entered = !command->directory || chdir(command->directory) == 0;
    if (entered) {
        execvp(command->argv[0], command->argv);
    }
    int failure[2] = {entered, errno};
    (void)!write(ends[LAUNCH_REPORT][1], failure, sizeof failure);
    _exit(EXIT_FAILURE);
}

process *process_start(loop *events, arena *memory, const launch *command,
                       process_listener listener, const char **error) {
    int ends[PIPES][2];
    bool piped = true;
    for (int i = 0; i < PIPES; i++) {
        ends[i][0] = ends[i][1] = -1;
        piped = piped && pipe2(ends[i], O_CLOEXEC) == 0;
    }
    platform_adopt_orphans();
    pid_t id = piped ? fork() : -1;
    if (id == 0) {
        become(command, ends, !listener.output);
    }
    int failure[2] = {true, errno};
    process *child = memory_new(sizeof *child);
    *child = (process){.events = events, .listener = listener, .id = id};
    void (*const handlers[])(void *, short) = {write_queued, on_output, on_errors_or_exit};
    for (int i = 0; i < LAUNCH_REPORT; i++) {
        close(ends[i][i != INPUT]);
        child->pipes[i] = (watch){.fd = ends[i][i == INPUT],
                                  .events = i == INPUT ? 0 : POLLIN,
                                  .fire = handlers[i],
                                  .context = child,
                                  .on_child_exit = i == ERRORS};
        fcntl(child->pipes[i].fd, F_SETFL, O_NONBLOCK);
        loop_watch(events, &child->pipes[i]);
    }
    if (!listener.output) {
        close_pipe(&child->pipes[OUTPUT]);
    }
    close(ends[LAUNCH_REPORT][1]);
    bool failed = id < 0 || read(ends[LAUNCH_REPORT][0], failure, sizeof failure) > 0;
    close(ends[LAUNCH_REPORT][0]);
    if (failed) {
        *error =
            arena_format(memory, "cannot %s %s: %s", failure[0] ? "start" : "enter the folder",
                         failure[0] ? command->argv[0] : command->directory, strerror(failure[1]));
        child->group_gone = id < 0 || waitpid(id, NULL, 0) == id;
        process_free(child);
        return NULL;
    }
    return child;
}

void process_write(process *child, slice bytes) {
    if (child->pipes[INPUT].fd >= 0 && !child->closing) {
        buffer_add(&child->queued, bytes);
        write_queued(child, 0);
    }
}

void process_close_input(process *child) {
    child->closing = true;
    write_queued(child, 0);
}

void process_signal(const process *child, int number) {
    if (!child->group_gone) {
        kill(-child->id, number);
    }
}

pid_t process_group(const process *child) {
    return child->id;
}

bool process_exited(void *child) {
    return ((process *)child)->exited;
}

bool process_group_gone(void *child) {
    return ((process *)child)->group_gone;
}

void process_await_read(process *child, double deadline) {
    loop *events = child->events;
    int unread = 0;
    do { // no event tells that a pipe was read
        loop_wait(events, NULL, NULL, loop_now(events) + READ_POLL_SECONDS);
    } while (ioctl(child->pipes[INPUT].fd, FIONREAD, &unread) == 0 &&
             (unread || child->queued.len) && !child->ended && !loop_halted(events) &&
             loop_now(events) < deadline);
}

const char *process_fate(const process *child, arena *memory) {
    if (!child->exited) {
        return "closed its stdout";
    }
    if (WIFEXITED(child->status)) {
        return arena_format(memory, "exited with status %d", WEXITSTATUS(child->status));
    }
    return arena_format(memory, "was killed by signal %d (%s)", WTERMSIG(child->status),
                        strsignal(WTERMSIG(child->status)));
}

slice process_stderr(const process *child) {
    slice kept = buffer_slice(&child->errors);
    slice rest = kept;
    if (kept.len == STDERR_KEPT) {
        // The first line may start with the end of a credential, too short to be recognised.
        bool has_lines = slice_contains(slice_trim(kept), "\n");
        has_lines ? slice_next(&rest, '\n') : slice_word(&rest);
    }
    return rest.len ? rest : kept;
}

bool process_stop(process *child, double grace) {
    process_signal(child, SIGTERM);
    bool obeyed =
        loop_outwait(child->events, process_group_gone, child, loop_now(child->events) + grace);
    process_signal(child, SIGKILL);
    loop_outwait(child->events, process_group_gone, child, loop_now(child->events) + 1);
    end_output(child);
    close_pipe(&child->pipes[INPUT]);
    close_pipe(&child->pipes[ERRORS]);
    return obeyed;
}

void process_free(process *child) {
    if (!child) {
        return;
    }
    process_signal(child, SIGKILL);
    loop_may_hold(child->events, child, 0);
    for (int i = 0; i < LAUNCH_REPORT; i++) {
        close_pipe(&child->pipes[i]);
        loop_unwatch(child->events, &child->pipes[i]);
    }
    buffer_free(&child->queued);
    buffer_free(&child->errors);
    free(child);
}

bool process_backlogged(const process *child) {
    return child->queued.len > BACKLOG;
}
