// The changes that a server can announce.
#ifndef CLIENT_CHANGES_H
#define CLIENT_CHANGES_H

typedef enum {
    CHANGE_TOOLS,
    CHANGE_PROMPTS,
    CHANGE_RESOURCES,
    CHANGE_UPDATE,
    CHANGE_KINDS
} change_kind;

typedef struct {
    const char *method;
    const char *filter;     // the member of subscriptions/listen that asks for it
    const char *capability; // a pointer into the server's capabilities
} change_facts;
extern const change_facts change_kinds[CHANGE_KINDS];

// CHANGE_KINDS for a notification of another method.
change_kind change_announced_by(const char *method);

#endif
