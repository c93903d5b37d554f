// One thing sent and all that came back for it: a slice of the transcript, with its meaning.
#ifndef CLIENT_EXCHANGE_H
#define CLIENT_EXCHANGE_H

#include "client/request.h"
#include "codec/header_value.h"

// What the final bytes are.
typedef enum {
    SENT_REQUEST,
    SENT_NOTIFICATION,
    SENT_REPLY, // to a request of the server
    SENT_BATCH,
    SENT_MALFORMED,
    SENT_BARE, // HTTP without a body
} sent_kind;

typedef enum {
    OUTCOME_OPEN,
    OUTCOME_ANSWERED,  // by a JSON-RPC response
    OUTCOME_ENDED,     // without one: the HTTP response is complete, or none is owed
    OUTCOME_SILENT,    // the time ran out
    OUTCOME_DROPPED,   // the process ended or the connection broke
    OUTCOME_GARBLED,   // something came that may have been the answer; a monitor has blamed it
    OUTCOME_ABANDONED, // we cancelled it, or the run was halted
    OUTCOME_BLOCKED,   // never sent: the tool gate refused it, or its URL has another origin
} outcome;

typedef enum {
    STREAM_OPEN,
    STREAM_COMPLETE,
    STREAM_BROKEN,
    STREAM_LINGERED, // it stayed open after the response
    STREAM_CLOSED,   // by us
} stream_state;

// Callers read these fields; only src/client writes them, except `seen`.
struct exchange {
    session *session;
    arena *memory;

    sent_kind kind;
    slice bytes;
    const cJSON *sent, *id, *params, *meta; // read back from `bytes`
    const char *method;
    const char *http_method, *url;
    header_list headers;
    header_agreement agreement; // of the Mcp-* headers with the body
    bool invalid;               // the client broke a rule, so no answer is owed
    bool off_era;     // the server may rightly take it for another revision than the session's
    bool own_headers; // the caller changed the standard ones
    bool as_user;     // to the target, with the user's credentials and no changed header
    bool held, document;
    size_t pieces;
    answer_style answer_style;

    outcome outcome;
    const char *cause; // of a drop or a block
    double sent_at, answered_at;
    const cJSON *response, *result, *error; // NULL once released
    int code;                          // of the error; 0 when there is none or it is no integer
    bool throttled;                    // its refusal says that we send too fast
    size_t answers;                    // responses so far; a batch has several
    LIST(const cJSON *) notifications; // the first few that belong to it
    LIST(transcript_entry) log;        // the first few lines, cut
    size_t response_line;              // in `log`
    size_t server_requests;            // other than ping, that are known to belong to it
    size_t misfits;                    // of those, the ones answered under ANSWER_MISFIT
    size_t notified_bytes;             // of all its notifications, kept or not
    bool cancelled;
    double cancelled_at;

    int status;
    header_list response_headers;
    double head_at;
    bool streamed;    // the response is an event stream
    bool mislabelled; // its Content-Type says JSON for a stream, or the reverse
    stream_state stream;
    slice body; // of a document, or the start of a body that is no message
    sse_parser sse;
    size_t events;
    const char *last_event_id;
    long retry_ms;    // the last SSE retry field, or -1
    bool resumed;     // the stream came from a GET with Last-Event-ID
    bool unreachable; // no connection was made

    // The monitors' memory.
    struct {
        double progress;
        bool progressed, acknowledged, closed, garbled;
        bool doubtful_reply;          // see the session's count
        bool answered_aside;          // its response came on another stream than its progress
        bool cut_short, lacked_retry; // a legacy stream ended before its response
    } seen;

    // Private.
    uint64_t id_hash;
    double clock_start, repeat_at, waited;
    int repeats, replies;
    bool crowded; // it was sent while a small listen queue could have been full
    bool released, transmitted;
    http_transfer *transfer;
    buffer partial, latest;
    LIST(arena *) kept;
};

// How a line of stdout or an event was delimited.
constexpr int FRAMING_CRLF = 1;
constexpr int FRAMING_SPREAD = 2; // over several lines
constexpr int FRAMING_SHARED = 4; // with another message on its line
constexpr int FRAMING_UNTERMINATED = 8;

typedef enum {
    MESSAGE_NOISE,      // not meant as a message: a banner, a log line, an empty line
    MESSAGE_UNREADABLE, // meant as one, but not JSON
    MESSAGE_SHAPELESS,  // JSON, but no request, notification or response
    MESSAGE_ARRAY,      // its items follow as messages of their own
    MESSAGE_REQUEST,
    MESSAGE_NOTIFICATION,
    MESSAGE_RESPONSE,
} message_kind;

// Valid while the observer is told of it.
struct message {
    session *session;
    exchange *carrier;  // whose HTTP response holds it; NULL on stdio
    exchange *about;    // the request that it answers or belongs to; may be NULL
    bool id_matches;    // a response carries exactly the id of `about`
    bool wrapped_error; // `value` has been mended: its error came inside `result`
    message_kind kind;
    unsigned framing;
    slice bytes;
    arena *memory;
    json_document document;
    const cJSON *value, *id, *params;
    const char *method;
    bool in_array;
};

// Waits until the outcome is known, at most --timeout. Returns `x`.
exchange *exchange_wait(exchange *x);
// Waits until the outcome is known or `ready(x)` holds, at most `seconds`, and leaves the
// exchange open. `ready` may be NULL. False when the time ran out.
bool exchange_watch(exchange *x, loop_condition *ready, double seconds);
// Conditions for exchange_watch.
bool exchange_settled(void *x);
bool exchange_has_head(void *x); // of an event stream
bool exchange_has_notification(void *x);
// How many notifications of `method` belong to it.
size_t exchange_count(const exchange *x, const char *method);

// As the revision cancels: by a notification, or on modern HTTP by closing the stream.
void exchange_cancel(exchange *x);
// Closes its HTTP connection.
void exchange_disconnect(exchange *x);
// Stops waiting for it: an open outcome becomes OUTCOME_SILENT.
void exchange_expire(exchange *x);
// The caller is done with it and must not use it again. An open HTTP request is disconnected.
void exchange_release(exchange *x);

// How many responses it could draw.
size_t exchange_answers_due(const exchange *x);
// By its isError, also where that has the wrong type but is plainly meant.
bool result_is_tool_error(const cJSON *result);
// A final result: not input_required, and not a tool's isError.
bool exchange_succeeded(const exchange *x);
bool exchange_needs_input(const exchange *x);
// An error, an isError result, or an HTTP 4xx.
bool exchange_refused(const exchange *x);
// The start of its error's message, or of a tool's first text, in lower case.
slice exchange_wording(const exchange *x);
// HTTP status 2xx.
bool exchange_has_2xx(const exchange *x);
// It is a subscriptions/listen. `x` may be NULL.
static inline bool exchange_listens(const exchange *x) {
    return x && text_is(x->method, "subscriptions/listen");
}
// It runs the server author's own code, which may take any time.
bool exchange_runs_handler(const exchange *x);
const char *exchange_header(const exchange *x, const char *name);
// What came back, as a phrase: "status 400, error -32020", "no answer within 10 s".
const char *exchange_describe(const exchange *x, arena *memory);

#endif
