// What POSIX lacks. The only file with Linux calls.
#ifndef TRANSPORT_PLATFORM_H
#define TRANSPORT_PLATFORM_H

#include "base/arena.h"

#include <sys/types.h>

// Makes this process the parent of every orphan below it, so that none can slip away.
void platform_adopt_orphans(void);
// Kills and reaps every child. For the end of a run.
void platform_kill_children(void);
// Between fork and exec: dies with the parent, and keeps only descriptors 0 to 2 past the exec.
void platform_isolate_child(void);
// An address beyond loopback on which a process of the group listens on `port`, or NULL. Read
// from the socket table.
const char *platform_wide_listener(arena *memory, pid_t group, unsigned port);

#endif
