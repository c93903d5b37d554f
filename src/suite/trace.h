// --trace: the whole transcript as JSON lines, without secrets.
#ifndef SUITE_TRACE_H
#define SUITE_TRACE_H

#include "client/session.h"
#include "results/secrets.h"

typedef struct trace trace;

// NULL, with errno set, when the file cannot be made.
trace *trace_open(arena *memory, const char *path, const secrets *known);
void trace_add(trace *out, const session *on, const transcript_entry *entry);
// False when something could not be written.
bool trace_close(trace *out);

#endif
