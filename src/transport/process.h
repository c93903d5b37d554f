// A child process in a process group of its own, with pipes that never block.
#ifndef TRANSPORT_PROCESS_H
#define TRANSPORT_PROCESS_H

#include "transport/loop.h"

#include <sys/types.h>

typedef struct {
    char **argv;              // NULL: there is no command
    LIST(char *) environment; // NAME=VALUE, added to ours
    const char *directory;
} launch;

typedef struct {
    // Bytes from stdout; returns how many are still held. NULL joins stdout to stderr.
    size_t (*output)(void *context, slice bytes);
    // Once: stdout has closed or the process has exited, and all its output was delivered.
    void (*ended)(void *context);
    void *context;
} process_listener;

typedef struct process process;

// NULL when it cannot be started; `error` then says why.
process *process_start(loop *events, arena *memory, const launch *command,
                       process_listener listener, const char **error);
// Queues what the pipe does not take at once.
void process_write(process *child, slice bytes);
// Waits until the process has read all that was written.
void process_await_read(process *child, double deadline);
// Whether more than four megabytes waits in that queue.
bool process_backlogged(const process *child);
// Closes stdin once the queue is written.
void process_close_input(process *child);
void process_signal(const process *child, int number);
pid_t process_group(const process *child);

// Conditions for loop_wait.
bool process_exited(void *child);
bool process_group_gone(void *child);

// "exited with status 1", "was killed by signal 11 (...)" or "closed its stdout".
const char *process_fate(const process *child, arena *memory);
// The end of what it wrote to stderr.
slice process_stderr(const process *child);
// SIGTERM to the whole group, then SIGKILL after `grace` seconds. Waits. Repeating it is harmless.
// False when it took the SIGKILL.
bool process_stop(process *child, double grace);
void process_free(process *child);

#endif
