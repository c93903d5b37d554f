// The sockets that libcurl has open, as it has no call to close the idle ones. For http.c alone.
#ifndef TRANSPORT_CONNECTIONS_H
#define TRANSPORT_CONNECTIONS_H

#include <curl/curl.h>

typedef struct connections connections;

connections *connections_new(void);
// After the last handle that it follows.
void connections_free(connections *all);
void connections_follow(connections *all, CURL *easy);
void connections_set_in_use(connections *all, curl_socket_t fd, bool in_use);
// libcurl finds such a connection dead, and opens another.
void connections_end_idle(connections *all);

#endif
