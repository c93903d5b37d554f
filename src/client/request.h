// Something to send. session_send adds the standard HTTP headers, derived from the final body.
#ifndef CLIENT_REQUEST_H
#define CLIENT_REQUEST_H

#include "client/client.h"
#include "codec/json.h"

// How requests from the server, and input requests, are answered.
typedef enum { ANSWER_ACCEPT, ANSWER_DECLINE, ANSWER_CANCEL, ANSWER_MISFIT } answer_style;

typedef struct {
    arena *memory;
    cJSON *body;
    slice raw; // sent in place of `body` when set; stdio adds a missing final newline

    const char *http_method; // NULL: POST
    const char *url;         // NULL: the session's
    header_list headers;     // each replaces the standard one of its name; a NULL value removes it
    bool anonymous;          // without the user's headers
    bool new_connection;
    bool document; // the answer is no MCP message: keep its body and judge nothing

    answer_style answer_style; // for what a legacy server asks while it works on this

    size_t pieces; // stdio: written in this many parts, each once the one before was read
    bool held;     // stdio: written together with the next message
    bool invalid;  // it breaks a client's duty in a way that its bytes do not show
} request;

// A valid request under a new id, with the `_meta` of the session's revision. `params` is copied
// and may be NULL.
request request_new(session *on, arena *memory, const char *method, const cJSON *params);
request request_notification(arena *memory, const char *method, const cJSON *params);
// An HTTP request with no body.
request request_bare(arena *memory, const char *http_method);
// The cheapest request that the session's revision always serves.
const char *request_ping_method(const session *on);
// Sets params._meta[key]; NULL removes it.
void request_meta(request *r, const char *key, cJSON *value);
// Sets params[name] to a copy of `value`; NULL removes it.
void request_param(request *r, const char *name, const cJSON *value);
void request_header(request *r, const char *name, const char *value);
// Every client capability of the revision, or none.
cJSON *request_capabilities(arena *memory, revision of, bool all);
// A string, or an integer that every server reads as written.
bool request_id_is_legal(const cJSON *id);
// The member of params that Mcp-Name mirrors for `method`, or NULL.
const char *request_name_member(const char *method);

#endif
