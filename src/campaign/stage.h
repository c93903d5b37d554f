// The server under test, and playing a script against it. One process runs at a time.
#ifndef CAMPAIGN_STAGE_H
#define CAMPAIGN_STAGE_H

#include "campaign/script.h"

typedef enum {
    SYMPTOM_CRASH,   // the server has gone
    SYMPTOM_STUCK,   // it no longer answers a ping
    SYMPTOM_SILENCE, // it does, but not one valid request
    SYMPTOM_STATUS,  // HTTP 5xx
    SYMPTOM_SERVED,  // although the headers differ from the body
    SYMPTOM_REFUSED, // as a mismatch, although they agree
    SYMPTOM_RULE,    // a monitor's MUST
} symptom_kind;

#define NO_CULPRIT SIZE_MAX

typedef struct {
    symptom_kind kind;
    const char *rule; // SYMPTOM_RULE; it lasts
    size_t culprit;   // the index of a move
    size_t played;    // how many moves had been sent by then
    const char *detail;
    slice last_words; // the server's stderr
    bool stream_only; // a crash on HTTP+SSE that the process may have survived
} symptom;

// Whether it shows only by a time-out.
bool symptom_is_wait(const symptom *seen);

// One playing of a script.
typedef struct {
    arena *memory;
    const script *moves;
    double patience; // how long the server may be silent
    double linger;   // before the last ping, for a crash that takes a moment
    bool hasty;      // an HTTP answer that may well never come is hardly waited for

    double started_at; // once the session was open
    size_t played;
    exchange **sent; // for each move, or NULL
    double *spent;   // the seconds that each move was waited for
    LIST(symptom) symptoms;
    bool fatal; // the session is lost, and mostly the server too
} performance;

typedef struct {
    client *client;
    reporter reporter;
    session *era;
    session *session; // NULL until the next playing opens one
    bool used;        // the server is not fresh
    bool off_era;     // the session may have changed its revision, or is being deleted
    bool stale;       // the server has forgotten the session
    performance *current;
    table muted; // rules that have their finding
    double rate, next_send_at;
} stage;

// `self` must not move.
void stage_init(stage *self, const target *to, const catalogue *rules, double rate);
// Whether we started the server, and so can start it again.
bool stage_owns_server(const stage *self);
// Opens a session unless there is one. Halts the loop if it cannot.
bool stage_open(stage *self);
// Whether a move may delete the open session: there is one, and we can get another.
bool stage_may_end_session(const stage *self);
// Whether one has.
bool stage_session_deleted(const stage *self);
// Ends the session. With `fresh`, the next one gets a new process, where we own it.
void stage_close(stage *self, bool fresh);

// play.c

// Plays the judged script of `show`, and fills in the rest. Call stage_release afterwards.
void stage_play(stage *self, performance *show);
// Releases the exchanges, and closes a session that is of no more use.
void stage_release(stage *self, performance *show);

// oracle.c

// The reporter's hook; its context is the stage.
void oracle_hear(void *context, const rule *which, const finding *what);
// Judges the exchange of a move that has been waited for.
void oracle_judge(stage *self, size_t index);
// Whether its status blames the server.
bool oracle_is_server_error(const exchange *x);
// Judges the ping that follows other moves. True when the server still serves.
bool oracle_serves(const stage *self, const exchange *ping);
void oracle_blame_server(stage *self, const exchange *ping);
// Whether a monitor's rule binds the server even after this move.
bool oracle_rule_survives(const char *rule, const move *one);

#endif
