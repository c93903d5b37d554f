// What a campaign sends: moves in order. A corpus entry, a round of many entries and a finding are
// all scripts. `era` is always the surveyed session that stands for one revision of the server.
#ifndef CAMPAIGN_SCRIPT_H
#define CAMPAIGN_SCRIPT_H

#include "client/survey.h"
#include "results/secrets.h"
#include "suite/case.h"

typedef enum { MOVE_MESSAGE, MOVE_BARE, MOVE_CANCEL, MOVE_DISCONNECT } move_kind;

// How much the server owes in return; more is worse.
typedef enum {
    STANDING_VALID,   // beyond doubt, though tool arguments may break the tool's schema
    STANDING_INVALID, // or merely doubtful: no answer is owed
    STANDING_OFF_ERA, // it may change the revision of a shared channel, or ends the session
    STANDINGS
} standing;

// A value that is taken from an earlier exchange when the move is sent.
typedef struct {
    const char *into;   // a pointer into the body
    size_t from;        // a label
    const char *source; // a pointer to a string of its response; NULL for its id
    const char *suffix;
    bool unmet; // when it was last played there was no such value, so the body stood
} borrowing;

typedef struct {
    move_kind kind;
    size_t label;
    size_t subject; // the label of what is cancelled or disconnected
    cJSON *body;
    slice raw; // in place of a body
    const char *http_method;
    header_list headers;
    LIST(borrowing) borrowings;
    size_t pieces;
    bool waits;     // for all earlier moves
    bool shares_id; // with another move, on purpose
    standing standing;
    text_list offers; // pointers to the strings of its response, once that is known
} move;

typedef LIST(move) script;

// An id or a progress token in this range stands for a new one. Raw moves use those below 1000.
constexpr int FIRST_PLAIN_ID = 900;
constexpr int LAST_PLAIN_ID = 1000000000;
bool id_is_plain(const cJSON *id);
// The same for ids that a server may well take for one: 1, 1.0, 1.5 and "1".
slice id_likeness(arena *memory, const cJSON *id);
// The progress token of a body, or NULL.
cJSON *move_token(const cJSON *body);
// Whether that is the body's own plain id, as with many clients. Both then stand for one new one.
bool token_is_plain_id(const cJSON *body);

script script_of(arena *memory, cJSON *body);
move move_copy(arena *memory, const move *original);
// Adds `label_base` to every label; the sum may wrap.
void script_shift(script *moves, size_t label_base);
// Adds shifted copies of the moves of `more`.
void script_append(arena *memory, script *to, const script *more, size_t label_base);
void script_remove(script *from, size_t start, size_t count);
size_t script_last_label(const script *moves);
// The move before `before` that has the label, or NULL.
move *script_find(const script *moves, size_t before, size_t label);
// The last message, or NULL.
move *script_last_message(const script *moves);
// Makes each message wait for all before it.
void script_serialise(script *moves);
// Whether a message does not.
bool script_is_race(const script *moves);
const char *move_method(const move *one);
bool move_listens(const move *one);
// With the ids that it holds, not those that it is sent under.
slice move_bytes(arena *memory, const move *one);
// Whether it is raw bytes or a batch in which a server may find a tool call.
bool move_hides_call(arena *memory, const move *one);
// The listed tool that it calls, or NULL.
listed *move_tool(const session *era, const move *one);
// The same, or the listed prompt that it gets.
listed *move_target(const session *era, const move *one);
// The code that it aims at: a tool, a prompt, a method, or a kind of odd input. Few and lasting.
const char *move_place(const session *era, const move *one);

// standing.c

// Whether it is a JSON-RPC request or notification.
bool body_is_enveloped(const cJSON *body);
// Whether the body alone is valid.
bool body_is_valid(const session *era, const cJSON *body);
// The name of a core method as a lasting string, or NULL.
const char *method_known(const char *method);
const char *method_at(size_t index);
size_t method_count(void);
// An HTTP method that needs no body, as a lasting string; NULL unless the era can take it.
const char *bare_method_known(const session *era, const char *method);
bool move_ends_session(const session *era, const move *one);
standing move_standing(const session *era, const move *one);
// Sets the standing of each move, and returns the worst.
standing script_judge(const session *era, script *moves);

// script_case.c

// The steps, labelled s1, s2... by position, without secrets.
void script_write(buffer *out, session *era, const secrets *known, const script *moves);
// The `when` line that ties a case to the era.
const char *script_condition(const session *era);
// Leaves out the steps that cannot be built for this server.
script script_read(arena *memory, session *era, const cJSON *config, const test_case *source);

#endif
