// The tests that compute, and so cannot be case files.
#ifndef SUITE_PROBES_PROBES_H
#define SUITE_PROBES_PROBES_H

#include "suite/probe.h"

// Ends with NULL. Tasks of one place start in this order, after the cases; on PLACE_ALONE, before
// them.
extern const probe_kind *const probe_files[];

// Once all else has run: judges what era detection saw.
void judge_openings(run *of);
// Whether a dual-era server answers server/discover but then demands a legacy opening. Nothing else
// can be tested in the modern era then.
bool judge_era_choice(plan *of);
// Before any credential has been sent: sets the run's `guarded`.
void auth_learn_protection(run *of);
// Judges what needs no credentials when the server does not let us in.
void auth_test_locked_server(run *of);
// Before the plans: finds out whether two legacy HTTP sessions can be open at once.
void sessions_learn_limit(run *of);
// When no session could be opened: judges a server that plainly means to speak HTTP+SSE.
void sse_judge_unopened(run *of);
// Explains a server/discover that was refused for its headers.
void gateway_judge_detection(run *of);
// Last of all, as it stops the server.
void soak_test_restart(run *of);
// For a legacy-only server: what to change for 2026-07-28.
void advise_migration(run *of);

// Shared by the probes.

#define MADE_UP_VERSION "2099-01-01"
// A slower tool, or one with a large result, is called as few times as will do.
#define QUICK_SECONDS 0.5
#define MADE_UP_URI "mcpassay-none://example.invalid/nothing"

// The number of tools that are called, and the record of a per-tool task.
size_t count_tools(plan *of);
tool_record *probe_tool(const probe *p);
const cJSON *tool_input_schema(const probe *p, const tool_record *record);
// Whether calling it once more costs little.
bool tool_is_quick(const probe *p, const tool_record *record);
// Whether it is read-only, and succeeds with no input and a small result.
bool tool_is_plain(const tool_record *record);
// NULL when none suits.
const tool_record *quickest_tool(const probe *p, bool (*suits)(const tool_record *));
request tool_request(probe *p, const tool_record *record, const cJSON *arguments);
// For a task per method that runs a handler. The params name something real, which a broken server
// will serve; they are NULL when nothing is offered.
size_t count_handlers(plan *of);
const char *handler_method(const probe *p);
cJSON *handler_params(const probe *p);
// Params that hold only this name.
cJSON *handler_naming(const probe *p, const char *name);
// Calls a quick tool that reports progress or logs, if there is one, and asks for both.
void call_noisiest_tool(probe *p);
// Declares every client capability in a modern request.
void declare_capabilities(request *r);
// Asks; if the server wants input, asks again with every client capability and answers each round.
// Returns the last exchange.
exchange *ask_to_the_end(probe *p, request *r);
// Calls a tool with arguments that break its schema. `full` has every argument; it may be NULL.
void test_validation(probe *p, const tool_record *record, const cJSON *full);
// The tests of a modern tool that asked for input in `first`.
void test_input_rounds(probe *p, tool_record *record, exchange *first);
request listen_request(probe *p, const cJSON *filter);
// Sends subscriptions/listen for a filter and waits for the first message. `id` may be NULL.
exchange *subscribe(probe *p, const cJSON *filter, const cJSON *id);
// The GET stream that a legacy HTTP session keeps open; NULL when the server offers none.
exchange *legacy_stream(probe *p);
// Steps of a flow on the probe's `other` session. The list is that of the probe's `item`.
bool list_differs_elsewhere(probe *p);
void test_cursor_elsewhere(probe *p);
void test_retry_elsewhere(probe *p, const tool_record *record);
// Every kind of notification, and the first listed resource.
cJSON *full_filter(probe *p);
// Up to `most` entries are used, evenly spread: how many, and the one of a per-entry task.
size_t sample_size(const plan *of, list_kind kind, size_t most);
listed *sample_entry(const probe *p, list_kind kind, size_t most);
const char *swap_case(arena *memory, slice value);

#endif
