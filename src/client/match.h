// What a message is, and which request it belongs to. For src/client alone.
#ifndef CLIENT_MATCH_H
#define CLIENT_MATCH_H

#include "client/session.h"

// Sets the message's `kind`, `about` and `id_matches`.
void match_message(message *m);
// The call that a request of the server belongs to, if that can be told.
exchange *match_asking_call(const message *m);
// Whether it comes in the HTTP response to a POST.
static inline bool arrives_on_own_stream(const message *m) {
    return m->carrier && m->carrier->kind != SENT_BARE;
}

#endif
