// One conversation in one revision: a stdio process, an HTTP client with its session id, or an
// HTTP+SSE stream. Functions that send or wait must run in a job of the loop.
#ifndef CLIENT_SESSION_H
#define CLIENT_SESSION_H

#include "base/table.h"
#include "client/changes.h"
#include "client/exchange.h"
#include "codec/lines.h"

typedef enum { CHANNEL_STDIO, CHANNEL_HTTP, CHANNEL_SSE } channel;

typedef struct survey survey;

struct session {
    client *client;
    arena *memory;
    size_t number;
    channel channel;
    revision revision;    // follows the negotiation
    const char *url;      // NULL: the target's
    survey *survey;       // what the server offers; without it no tool may run
    bool new_connections; // for every request
    bool on_trial;        // it only tries whether there is room for it, so a 429 is final
    bool one_per_read;    // as the client's, for this session alone
    double timeout;       // per exchange, when it is not the target's

    const cJSON *client_capabilities; // legacy: as sent in initialize
    const cJSON *server_capabilities; // NULL until it has said
    const char *id;                   // Mcp-Session-Id
    exchange *opening;                // server/discover or initialize
    bool negotiated;                  // initialize has been answered
    bool initialized;                 // notifications/initialized has been sent
    bool deleted;                     // DELETE has been sent
    bool expired;                     // the server has ended the HTTP session by itself
    bool subscribed;                  // resources/subscribe has been sent
    bool era_chosen;                  // stdio: it has been sent a modern request beyond discovery
    bool off_era;               // a shared channel got a request that may have changed its era
    bool disturbed;             // a shared channel got invalid input
    bool ended;                 // the process or stream has ended
    bool closing;               // we have closed stdin
    const char *failure;        // why it could not be connected, or has ended
    const char *first_noise;    // the start of the first text that was no message
    double started_at, startup; // `startup` is 0 until the first answer

    process *process;
    exchange *stream; // HTTP+SSE: the GET stream
    const char *post_url;
    bool foreign_endpoint;   // the endpoint event names another origin
    const cJSON *challenged; // the first valid request that got 401

    exchange **exchanges; // oldest first; old released ones are forgotten
    size_t exchange_count;
    double caught_up_to;                // when the newest request that has been answered was sent
    exchange *last_answered;            // by the last message, else NULL
    bool asked;                         // the server has sent a request other than ping
    size_t server_requests;             // other than ping, that came on no request's own stream
    size_t changes[CHANGE_KINDS], logs; // notifications so far
    bool has_served;                    // a request has got a result
    bool echoes_ids;                    // a response has carried its request's id
    double stray_at;                    // when a response last fitted no request
    bool stray_was_error;
    bool forgot_unanswered; // so an unknown id may be a late answer
    bool noisy;             // a message was taken out of a line of other text, and may come again

    // The monitors' memory.
    size_t doubtful_replies; // to notifications, which may yet turn out to be a request's
    bool logs_unasked;
    int log_level; // as logging/setLevel chose
    double log_level_at;

    // Private.
    session *older;
    size_t exchange_capacity;
    table seen;
    line_splitter lines;
    buffer spread, held;
    double heard_at, garbled_at, ended_at;
    size_t spread_parses;
    bool writing, stopping;
};

// Not connected yet. Tests may feed such a session by hand (inbound.h).
[[gnu::returns_nonnull]] session *session_new(client *owner, channel over, revision speaking);
// Starts the process or opens the HTTP+SSE stream. False, with `failure` set, if it cannot.
bool session_connect(session *s);
// Sends server/discover as the opening. Does not wait.
exchange *session_discover(session *s);
// The initialize request, asking for `version`, with every client capability or none. The
// session follows the answer. Does not wait.
exchange *session_initialize(session *s, const char *version, bool capable);
// Sends notifications/initialized.
void session_initialized(session *s);
// The whole opening: server/discover, or initialize and its notification. False if it failed;
// `opening` shows how.
bool session_open(session *s, bool capable);

// The one way out: every byte passes the tool gate here. Does not wait for the answer. The
// caller releases the exchange, or session_free does.
exchange *session_send(session *s, const request *r);
// Writes what was `held`.
void session_flush(session *s);
// Sends a valid request and waits.
exchange *session_call(session *s, const char *method, const cJSON *params);
// The newest request that supplied this progress token, or NULL.
exchange *session_request_by_token(const session *s, const cJSON *token);
// All messages share one ordered channel: stdio and HTTP+SSE.
bool session_is_shared(const session *s);
// How long another process may take to answer, given how long this one took to start.
double session_restart_timeout(const session *s);
// The end of the server's stderr, if we started it.
slice session_stderr(const session *s);
// Remembers a key of a kind, and says whether it is new. Past 100,000 keys all are new.
bool session_first_sight(session *s, const char *kind, slice key);
bool session_has_seen(const session *s, const char *kind, slice key);
// Kinds that the client itself remembers: an error's code, and under no key, an SSE event id.
#define SEEN_ERROR_CODE "error code"
#define SEEN_RESUMABLE "resumable"

// Closes stdin and waits up to `grace` seconds for the process to exit by itself.
bool session_await_exit(session *s, double grace);
// Ends the process, the streams and the HTTP session. Repeating it is harmless.
void session_close(session *s);
void session_free(session *s);

#endif
