// From bytes to messages. The transports call the first group; a test or a fuzz target can call
// it too, and so drive the monitors without a server.
#ifndef CLIENT_INBOUND_H
#define CLIENT_INBOUND_H

#include "client/session.h"

// These take the session, or the exchange, as their context.
size_t inbound_stdout(void *context, slice bytes);
void inbound_stdout_end(void *context);
void inbound_head(void *context, int status, slice head);
size_t inbound_body(void *context, slice bytes);
void inbound_end(void *context, http_end how, const char *cause);

// The rest is for src/client alone.

// Delivers a whole message that still lacks its newline or blank line.
void inbound_flush_stdout(session *s);
void inbound_flush_events(exchange *x);
// Routes a parsed message, tells the observer, and applies it. Takes its arena.
void route_message(message *received);
// Ends every open exchange of a shared channel.
void route_channel_end(session *s, const char *cause);

// Adds to the transcript, and to the log of `x` unless it is NULL.
void transcript_add(session *s, exchange *x, entry_direction direction, slice bytes);
void exchange_settle(exchange *x, outcome how, const char *cause);
void exchange_free(exchange *x);
// Adds to the session's exchanges, and frees old released ones.
void roster_add(session *s, exchange *x);
// Starts the HTTP request of `x`; `again` after it has failed, moved or paused.
void outbound_http(exchange *x, bool new_connection);
void outbound_http_again(exchange *x);
// Forgets the HTTP response of `x` so far.
void inbound_drop_response(exchange *x);
// Ends the HTTP response of `x`, and tells the observer.
void inbound_close(exchange *x, stream_state how);
// Closes the streams that were answered before `time` and are still open.
void inbound_close_lingering(session *s, double time);
#define LINGER_SECONDS 1.0

#endif
