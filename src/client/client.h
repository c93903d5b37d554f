// What all sessions of a run share: the target, the loop and whoever watches the traffic.
#ifndef CLIENT_CLIENT_H
#define CLIENT_CLIENT_H

#include "base/revision.h"
#include "codec/json.h"
#include "codec/sse.h"
#include "transport/http.h"
#include "transport/process.h"

#define META_PREFIX "io.modelcontextprotocol/"
#define META_VERSION META_PREFIX "protocolVersion"
#define META_CLIENT_INFO META_PREFIX "clientInfo"
#define META_CAPABILITIES META_PREFIX "clientCapabilities"
#define META_LOG_LEVEL META_PREFIX "logLevel"
#define META_SERVER_INFO META_PREFIX "serverInfo"
#define META_SUBSCRIPTION META_PREFIX "subscriptionId"
// From the least severe.
#define LOG_LEVELS "debug info notice warning error critical alert emergency"

constexpr int ERROR_PARSE = -32700;
constexpr int ERROR_INVALID_REQUEST = -32600;
constexpr int ERROR_METHOD_NOT_FOUND = -32601;
constexpr int ERROR_INVALID_PARAMS = -32602;
constexpr int ERROR_INTERNAL = -32603;
constexpr int ERROR_LEGACY_NOT_FOUND = -32002;
constexpr int ERROR_HEADER_MISMATCH = -32020;
constexpr int ERROR_MISSING_CAPABILITY = -32021;
constexpr int ERROR_UNSUPPORTED_VERSION = -32022;
constexpr int ERROR_URL_REQUIRED = -32042;

typedef struct session session;
typedef struct exchange exchange;
typedef struct message message;

// Globs over tool names.
typedef struct {
    text_list call, no_call;
    bool no_calls;
    bool closed_world; // a tool that declares openWorldHint runs only if it is named
} tool_policy;

typedef struct {
    const char *url; // NULL for stdio
    launch command;  // with a URL: started before the run and stopped after it
    header_list headers;
    http_settings http;
    tool_policy tools;
    double timeout;       // per exchange
    double start_timeout; // for the first answer of a process
    size_t jobs;          // processes or connections at once; 0 for the default
} target;

typedef enum { ENTRY_SENT, ENTRY_RECEIVED, ENTRY_EVENT } entry_direction;

// One line of the transcript: a message, an HTTP head, or a sentence about what happened.
typedef struct {
    entry_direction direction;
    double time;
    slice bytes;
    size_t full_len; // before `bytes` was cut
} transcript_entry;

// Told of all traffic as it happens. Any hook may be NULL; none may wait.
typedef struct {
    void (*entry)(void *context, const session *on, const transcript_entry *entry);
    void (*head)(void *context, exchange *x);
    void (*event)(void *context, exchange *x, const sse_event *event);
    // Before the message is applied to its exchange.
    void (*message)(void *context, const message *received);
    // An HTTP response has ended, or was given up.
    void (*stream_end)(void *context, exchange *x);
    // The stream of a request ended before its response, and not because its session did.
    void (*cut_short)(void *context, exchange *x);
    void *context;
} observer;

// Our ids start clear of those that cases choose.
constexpr int CLIENT_BURST = 4;
constexpr int FIRST_REQUEST_ID = 1000;

typedef struct {
    arena *memory;
    loop *events;
    const target *target;
    observer watcher;
    http_client *http;
    const char *url; // the target's, after redirects
    process *hosted; // the command behind the URL
    watch time_limit;
    const cJSON *standard_meta; // of a modern request
    size_t next_id, requests, sessions_made;
    double latency;     // of the fastest answer
    double answered_at; // the last answer on any session
    bool unpaced;       // for campaigns, which bound their own concurrency
    bool one_per_read;  // stdio: a message is written only once the one before has been read
    bool unterminated;  // the server does not end its messages, so none is waited for

    // Waits that ran out, where those that overlap count once. A `most` of 0 is no limit.
    struct {
        double count, last_at;
        int most;
    } time_outs;
    bool answers_notifications; // proven by the monitors
    // Seen once, these are not waited out again.
    bool ignores_sigterm, outlives_stdin, outlives_stdout;
    session *sessions; // that have not been freed, newest first
    size_t kept_bytes; // of the messages that exchanges hold on to

    // A plain HTTP server may serve one connection at a time, from a listen queue of five. It is
    // treated so until answers have overtaken each other.
    bool heard_head, maybe_serial;
    size_t overtakings;

    struct {
        int pauses;
        double paused_at, next_at, spacing;
    } throttle;

    double paused_until; // by Retry-After
    bool overloaded;     // a 503 has asked for such a pause
    size_t queued;       // requests that wait for their turn
    size_t connections;  // that wait for a response head
    struct {
        const exchange *sent;
        double at;
    } burst[CLIENT_BURST];
    watch burst_timer; // set while the burst is full
    size_t listed_bytes;
} client;

client *client_new(const target *to, observer watcher);
// Kills whatever is left of the processes that were started. Close the sessions first.
void client_free(client *self);
double client_now(const client *self);
// Whether even the fastest answer took so long that waiting costs more than the work.
bool client_is_distant(const client *self);
// Halts the loop after `seconds`.
void client_limit_time(client *self, double seconds);
// For `URL -- COMMAND`: starts the command and waits for the URL. Returns NULL, or the cause.
const char *client_host(client *self);
void client_unhost(client *self);

#endif
