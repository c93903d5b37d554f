// The reference server's core: a transport hands bytes to server_receive(), each message becomes
// a call, and what a call sends goes out through its channel.
#ifndef SERVER_SERVER_H
#define SERVER_SERVER_H

#include "base/revision.h"
#include "base/table.h"
#include "codec/json.h"

#include <event2/event.h>
#include <sys/queue.h>

#define MCP_KEY(name) "io.modelcontextprotocol/" name

constexpr int PARSE_ERROR = -32700;
constexpr int INVALID_REQUEST = -32600;
constexpr int METHOD_NOT_FOUND = -32601;
constexpr int INVALID_PARAMS = -32602;
constexpr int INTERNAL_ERROR = -32603;
constexpr int LEGACY_NOT_FOUND = -32002;
constexpr int HEADER_MISMATCH = -32020;
constexpr int MISSING_CAPABILITY = -32021;
constexpr int UNSUPPORTED_VERSION = -32022;
constexpr int URL_ELICITATION_REQUIRED = -32042;
constexpr int INSUFFICIENT_SCOPE = 4030; // our own, so outside the reserved range

typedef enum { ERA_DUAL, ERA_MODERN, ERA_LEGACY } era;
typedef enum { TOOLS, PROMPTS, RESOURCES, TEMPLATES, LIST_KINDS } list_kind;
constexpr int LEVEL_INFO = 1;
constexpr int LEVEL_NONE = 8;
constexpr int SPENT_STATES = 4096;
constexpr int REPLAYED_EVENTS = 512;

typedef struct server server;
typedef struct call call;
typedef struct channel channel;
typedef struct exchange exchange;
typedef void call_step(call *self);

typedef struct {
    era era;
    revision newest_legacy;
    bool http, sse, stream, auth;
    long port, extra_tools, delay_ms, keep_alive_ms;
    const char *allowed_origin;
    const char *record_path;
} options;

// A way to the client: stdout, the answer to one HTTP request, or a batch's answer.
struct channel {
    server *server;
    // `cause` is NULL for a batch's array.
    void (*send)(channel *self, call *cause, cJSON *message);
    void (*close)(channel *self); // once the last holder has let go
    size_t holders;
};

typedef struct {
    unsigned stream, number;
    buffer frame;
} past_event;

// What a legacy client has set up with `initialize`.
typedef struct session {
    TAILQ_ENTRY(session) link;
    char id[64];
    bool negotiated, ready;
    revision revision;
    unsigned abilities;
    int log_level;
    uint64_t subscribed; // a bit for each listed resource
    size_t requests_sent;
    channel *out; // for messages that belong to no request; may be NULL
    unsigned streams, events;
    past_event past[REPLAYED_EVENTS];
} session;

// One message from the client and, for a request, the work on it.
struct call {
    TAILQ_ENTRY(call) link;
    arena *memory;
    server *server;
    channel *out;
    exchange *http;   // on Streamable HTTP
    session *session; // NULL for modern HTTP traffic
    revision revision;
    cJSON *message, *id, *params;
    const char *method;
    const char *target; // the name or URI that Mcp-Name mirrors
    bool expects_answer;
    unsigned abilities;
    int log_level;

    const char *refusal;   // the check that failed
    const char *parameter; // the mirrored one that was checked last
    int status;            // of the HTTP answer, unless 200
    long delay_ms;

    const cJSON *tool, *behaviour;
    unsigned round;
    cJSON *granted;     // the filter of an open subscription
    size_t awaiting;    // the id of our own request, or 0
    const cJSON *reply; // its result, while that is being taken
    uint64_t nonce;     // of the state or the URL elicitation
    cJSON *delayed;     // a response that waits for delay_ms
    struct event *timer;
    call_step *resume;
    unsigned running;
    bool parked, done;
};

struct server {
    options options;
    arena *memory;
    struct event_base *loop;
    LIST(const struct fault_step *) faults;
    table fault_marks;

    cJSON *catalogue;
    cJSON *views[REVISION_COUNT];
    size_t changes[LIST_KINDS];
    size_t touches, slow_finished, received, accepted;
    uint64_t spent[SPENT_STATES];
    size_t spent_count;

    TAILQ_HEAD(, call) calls; // those that wait, oldest first
    size_t call_count;
    TAILQ_HEAD(, session) sessions; // least recently used first
    size_t session_count;
    TAILQ_HEAD(, exchange) exchanges;
    TAILQ_HEAD(, connection) connections;
    const char *origin; // http://127.0.0.1:PORT
    bool stopping;
};

// dispatch.c

// Takes one line or HTTP body. `http` and `client` may be NULL.
void server_receive(channel *out, exchange *http, session *client, slice text);
void call_start(call *self);

// call.c

void channel_release(channel *out);
void channel_send(channel *out, call *cause, cJSON *message);
// The bytes of a message, without framing.
void message_write(buffer *text, channel *out, call *cause, cJSON *message);
cJSON *notification_new(arena *memory, const char *method, cJSON *params);

// Takes `memory`, which holds `message`.
call *call_new(arena *memory, channel *out, exchange *http, session *client, cJSON *message);
// Runs a step. The call is freed afterwards if it has ended, and otherwise waits.
void call_run(call *self, call_step *step);
void call_wait(call *self, long milliseconds, call_step *step);
// Ends the call without a word more.
void call_end(call *self);
void calls_end_all(server *host);
// Answers a waiting call now, as well as can be done.
void call_conclude(call *self);
void call_notify(call *self, const char *method, cJSON *params);
void call_result(call *self, cJSON *result);
void call_cacheable(call *self, cJSON *result, const char *scope);
// `check` names the cause, for faults. `data` may be NULL.
void call_fail(call *self, const char *check, int code, const char *message, cJSON *data);
// If `broken`, answers with the error and returns true, unless a fault skips this check.
bool refuse_if(call *self, bool broken, const char *check, int code, const char *message);
bool call_is_modern(const call *self);
cJSON *call_meta(const call *self, const char *key);
struct timeval interval_of(long milliseconds);

// session.c

// Ends the least recently used session when the table is full.
session *session_new(server *host);
session *session_find(server *host, const char *id);
void session_end(server *host, session *client);
void session_initialize(call *self);
void session_set_level(call *self);
// LEVEL_NONE for any other text.
int level_parse(const char *name);
const char *level_name(int level);

// stdio.c and http_wire.c: each serves until the end and returns the exit status.

int stdio_serve(server *host);
int http_serve(server *host);

#endif
