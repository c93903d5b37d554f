// Learns a server's eras by trying them, as the specification tells a client to.
#ifndef CLIENT_DETECT_H
#define CLIENT_DETECT_H

#include "client/session.h"

typedef LIST(session *) session_list;

typedef struct {
    channel channel;
    session *modern; // opened; NULL when 2026-07-28 is not served
    session *legacy; // opened, with every client capability, in the newest legacy revision served
    // The first server/discover, and the first initialize. Either may be NULL.
    exchange *discover, *initialize;
    bool exits_on_probe;  // the legacy process ended on server/discover
    bool one_process;     // two processes of the server cannot run at once
    bool legacy_deferred; // so a legacy opening was not tried; call detect_legacy later
    exchange *challenge;  // the 401 or 403 that keeps us out
    exchange *old_stream; // the GET that did not open an HTTP+SSE stream
    const char *failure;  // when neither era is served
    session_list made;    // all sessions; the caller closes and frees them
} detection;

detection detect(client *owner);
// Tries a legacy opening on a new session.
void detect_legacy(client *owner, detection *found);

#endif
