// The points at which a fault may step in. Without --fault none of them does anything, so read
// duty() as true and hook() as false.
#ifndef SERVER_HOOK_H
#define SERVER_HOOK_H

#include "server.h"

typedef enum {
    AT_START,   // message: the catalogue
    AT_EXIT,    // the loop has ended
    AT_HTTP,    // message: the request's headers. Stopping leaves the answer to the fault
    AT_INPUT,   // bytes: a line or body. Stopping discards it
    AT_REQUEST, // message: what the client sent. Stopping leaves the answer to the fault
    AT_DUTY,    // label: a check or duty; bytes: what it made, if anything. Stopping skips it
    AT_MESSAGE, // message: what is about to go to `out`. Stopping discards it
    AT_SENT,    // message: what has just gone
    AT_TEXT,    // bytes: the message as JSON
    AT_FRAME,   // bytes: the line or event
    AT_HEAD,    // status, bytes (header lines) and body (NULL for a stream) of an HTTP answer
} hook_point;

// All but `at` and `server` may be absent.
typedef struct {
    hook_point at;
    server *server;
    call *call;
    exchange *http;
    channel *out;
    const char *label;
    cJSON *message;
    buffer *bytes, *body;
    int status;
    bool stop;
} moment;

// Runs the faults that apply, and tells whether one of them stopped the normal course.
bool hook(moment *now);
// Whether to do what `label` names.
bool duty(call *self, const char *label);
bool http_duty(exchange *http, const char *label);
bool server_duty(server *host, const char *label, buffer *made);

// False if there is no such fault.
bool faults_enable(server *host, const char *name);
// The bugs that are planted for the fuzzer, or else all other faults.
cJSON *faults_describe(arena *memory, bool planted);
#define PLANTED "planted/"

#endif
