// Rules that one message decides by itself: shapes, syntaxes and declared capabilities. The
// JSON-RPC envelope and all that needs a conversation belong to the monitors in src/suite.
#ifndef JUDGE_JUDGE_H
#define JUDGE_JUDGE_H

#include "base/revision.h"
#include "codec/json.h"

typedef enum {
    GRADE_HELD,
    GRADE_UNDECIDED, // it applies, but could not be judged
    GRADE_NOTE,      // a remark, whatever the rule's level
    GRADE_DOUBTFUL,  // probably broken: a warning even for a MUST
    GRADE_BROKEN,    // fails a MUST, warns for a SHOULD, notes an advice.* rule
} grade;

typedef struct {
    const char *rule;
    grade grade;
    const cJSON *at;      // the offending node, or the object that lacks a member
    const char *message;  // one sentence, with the JSON pointer; NULL when it held
    const char *expected; // these two may be NULL
    const char *actual;
} observation;

typedef struct {
    arena *memory; // for the texts of observations
    revision revision;
    const cJSON *client_capabilities; // as declared for this request or session; NULL if unknown
    const cJSON *server_capabilities; // NULL while unknown
    // A rule that does not exist in `revision` is dropped by the receiver.
    void (*observe)(void *context, const observation *seen);
    void *context;
} judge;

// `result` is the object that answered `method` with `params`. Covers input requests inside it.
void judge_result(const judge *by, const char *method, const cJSON *params, const cJSON *result);
// What a successful, complete tools/call result owes to the listed `tool`.
void judge_tool_result(const judge *by, const cJSON *tool, const cJSON *result);
// The code and data of a well-shaped error object.
void judge_error(const judge *by, const cJSON *error);
// A notification, or a request that a legacy server sends. `message` is the whole object.
void judge_notification(const judge *by, const cJSON *message);
void judge_server_request(const judge *by, const cJSON *message);
// That no two entries of a whole listing share a name or URI. `entries` has those of all pages.
void judge_listing(const judge *by, const char *method, const cJSON *const *entries, size_t count);
// Whether inputRequests repeats a key, which judge_result reports as mrtr.keys-unique.
bool judge_repeat_is_in_input_requests(const cJSON *result);

#endif
