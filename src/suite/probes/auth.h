// The server as an OAuth resource server: what the authorization probes share.
#ifndef SUITE_PROBES_AUTH_H
#define SUITE_PROBES_AUTH_H

#include "codec/challenge.h"
#include "suite/probes/web.h"

// A request that can be sent again under other credentials.
typedef struct {
    const char *method; // NULL: the GET that opens a stream
    const cJSON *params;
} auth_subject;

typedef struct {
    probe *probe;
    auth_subject subject;    // needs credentials
    exchange *bare;          // the subject without any
    exchange *made_up;       // and with a token that nobody issued
    const exchange *refusal; // the first of those two that got 401, or NULL
    bool may_be_open;        // nothing shows that the subject needs a token, only that it got 401
    const cJSON *metadata;   // of the protected resource, if it was found
    // What a broken rule earns: only a warning while the server may have a scheme of its own.
    grade broken;
} auth_hearing;

// `authorization` replaces the user's; NULL sends no credentials.
request auth_request(probe *p, session *on, auth_subject what, const char *authorization);
// Sends it on the probe's session, or an initialize on a new one. Does not wait.
exchange *auth_send(probe *p, auth_subject what, const char *authorization);
bool auth_served(const exchange *x);
// The Bearer challenge of a response, or NULL. `x` may be NULL.
const challenge *auth_bearer(arena *memory, const exchange *x);
// The user's bearer token, or NULL.
const char *auth_user_token(const probe *p);

// Sends DELETE without credentials to a server that asks for them. Returns it if it was served.
exchange *auth_try_bare_delete(probe *p);

// Fetches and judges the metadata, and sets `metadata` and `broken`. False when the server has a
// scheme of its own, so that no other rule binds.
bool auth_judge_framework(auth_hearing *h);
void auth_judge_challenges(const auth_hearing *h);
// Judges the scope of a challenge or of the metadata.
void auth_judge_scope(probe *p, const exchange *x, const char *scope);
// The rules that need the user's tokens.
void auth_test_tokens(const auth_hearing *h);
void auth_test_public_results(probe *p);

#endif
