// HTTP/1.1 transfers on the loop. Follows no redirect and repeats no request by itself.
#ifndef TRANSPORT_HTTP_H
#define TRANSPORT_HTTP_H

#include "transport/headers.h"
#include "transport/loop.h"

// As curl's options of the same names; all may be zero.
typedef struct {
    const char *cacert, *capath, *cert, *key, *pass, *proxy, *noproxy;
    bool insecure;
} http_settings;

typedef struct {
    const char *method;
    const char *url;
    header_list headers;              // sent verbatim
    slice body;                       // not copied; NULL `data` for none
    bool new_connection, close_after; // for this request alone
} http_request;

typedef enum {
    HTTP_COMPLETE,
    HTTP_STALE,       // a reused connection closed without a byte: an idle close, or a crash
    HTTP_UNREACHABLE, // the request was never sent
    HTTP_RESET,       // a new connection was reset without a byte
    HTTP_BROKEN,
} http_end;

// These may start and abort transfers, their own included.
typedef struct {
    void (*head)(void *context, int status, slice head);
    size_t (*body)(void *context, slice bytes); // returns how many bytes are still held
    void (*end)(void *context, http_end how, const char *cause);
    void *context;
} http_listener;

typedef struct http_client http_client;
typedef struct http_transfer http_transfer;

http_client *http_client_new(loop *events, const http_settings *settings);
void http_client_free(http_client *client);
// The transfer is valid until `end` is called or it is aborted.
http_transfer *http_start(http_client *client, const http_request *request, http_listener listener);
// The value of the `index`th proxy variable that is set and that libcurl reads, or NULL.
const char *http_proxy_variable(size_t index);
// Closes its connection. The listener hears no more.
void http_abort(http_transfer *transfer);
// Ends the connections that are kept for later requests.
void http_end_idle_connections(http_client *client);
// 502 to 504, which say that the server itself was not reached.
bool http_is_gateway_error(int status);

#endif
