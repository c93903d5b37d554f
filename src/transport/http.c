#include "transport/http.h"

#include "base/buffer.h"
#include "transport/connections.h"
#include "transport/url.h"

#include <curl/curl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int HEAD_LIMIT_KB = 256;
constexpr int CONNECTIONS_KEPT = 64;

// libcurl forbids most calls from inside its callbacks, so they only collect; deliver() tells
// the listener afterwards.
struct http_transfer {
    http_client *client;
    http_transfer *next;
    CURL *easy;
    struct curl_slist *headers;
    http_listener listener;
    buffer head, body;
    size_t held, head_bytes;
    int status, attempts;
    CURLcode outcome;
    bool head_complete, head_delivered, compressed, paused, finished, dropped;
    char cause[CURL_ERROR_SIZE];
};

struct http_client {
    loop *events;
    http_settings settings;
    CURLM *multi;
    watch timer, budget;
    http_transfer *active, *spare;
    connections *sockets;
    buffer last_url;
    bool last_url_is_loopback;
};

typedef struct {
    watch watched;
    http_client *client;
} socket_watch;

static void detach(http_transfer *transfer) {
    transfer->dropped = true;
    curl_multi_remove_handle(transfer->client->multi, transfer->easy);
    loop_may_hold(transfer->client->events, transfer, 0);
}

static http_end manner_of_end(const http_transfer *transfer) {
    bool reset = transfer->outcome == CURLE_RECV_ERROR || transfer->outcome == CURLE_SEND_ERROR;
    return transfer->outcome == CURLE_OK    ? HTTP_COMPLETE
           : transfer->attempts == 0        ? HTTP_UNREACHABLE
           : transfer->attempts > 1         ? HTTP_STALE
           : reset && !transfer->head_bytes ? HTTP_RESET
                                            : HTTP_BROKEN;
}

static const char *cause_of_end(http_transfer *transfer) {
    if (transfer->head_bytes > (size_t)HEAD_LIMIT_KB << 10U) {
        snprintf(transfer->cause, sizeof transfer->cause,
                 "the response's head is larger than the limit of %d KB", HEAD_LIMIT_KB);
    }
    if (transfer->outcome == CURLE_PEER_FAILED_VERIFICATION) {
        size_t len = strlen(transfer->cause);
        snprintf(transfer->cause + len, sizeof transfer->cause - len,
                 "; a private authority needs --cacert");
    }
    return transfer->outcome == CURLE_UNSUPPORTED_PROTOCOL && transfer->attempts
               ? "what came back is not HTTP/1.x"
           : transfer->cause[0] ? transfer->cause
                                : curl_easy_strerror(transfer->outcome);
}

static void deliver(http_transfer *transfer) {
    const http_listener *listener = &transfer->listener;
    if (!transfer->dropped && transfer->head_complete && !transfer->head_delivered) {
        transfer->head_delivered = true;
        listener->head(listener->context, transfer->status, buffer_slice(&transfer->head));
    }
    if (!transfer->dropped && transfer->body.len) {
        transfer->held = listener->body(listener->context, buffer_slice(&transfer->body));
        buffer_clear(&transfer->body);
        loop_may_hold(transfer->client->events, transfer, transfer->dropped ? 0 : transfer->held);
    }
    if (!transfer->dropped && transfer->finished) {
        detach(transfer);
        listener->end(listener->context, manner_of_end(transfer), cause_of_end(transfer));
    }
}

static void deliver_all(http_client *client) {
    int queued = 0;
    for (CURLMsg *done; (done = curl_multi_info_read(client->multi, &queued));) {
        http_transfer *transfer = NULL;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &transfer);
        transfer->finished = true;
        transfer->outcome = done->data.result;
    }
    for (http_transfer *each = client->active; each; each = each->next) {
        deliver(each);
    }
    for (http_transfer **link = &client->active; *link;) {
        http_transfer *each = *link;
        if (each->dropped) {
            *link = each->next;
            each->next = client->spare;
            client->spare = each;
            buffer_clear(&each->body);
        } else {
            link = &each->next;
        }
    }
}

static void act(http_client *client, curl_socket_t socket, int ready) {
    int running = 0;
    curl_multi_socket_action(client->multi, socket, ready, &running);
    deliver_all(client);
}

static void on_socket_ready(void *context, short revents) {
    const socket_watch *socket = context;
    act(socket->client, socket->watched.fd,
        (revents & (POLLIN | POLLHUP | POLLERR) ? CURL_CSELECT_IN : 0) |
            (revents & POLLOUT ? CURL_CSELECT_OUT : 0));
}

static void on_timer(void *context, short) {
    act(context, CURL_SOCKET_TIMEOUT, 0);
}

static void on_budget_retry(void *context, short) {
    http_client *client = context;
    for (http_transfer *each = client->active; each; each = each->next) {
        if (each->paused && !each->dropped) {
            each->paused = false;
            curl_easy_pause(each->easy, CURLPAUSE_CONT);
        }
    }
    deliver_all(client);
}

void http_end_idle_connections(http_client *client) {
    for (const http_transfer *each = client->active; each; each = each->next) {
        if (each->paused && !each->dropped) {
            return; // its connection looks idle
        }
    }
    connections_end_idle(client->sockets);
}

static int track_socket(CURL *, curl_socket_t fd, int wanted, void *context, void *known) {
    http_client *client = context;
    socket_watch *socket = known;
    connections_set_in_use(client->sockets, fd, wanted != CURL_POLL_REMOVE);
    if (wanted == CURL_POLL_REMOVE) {
        loop_unwatch(client->events, socket ? &socket->watched : NULL);
        free(socket);
        return 0;
    }
    if (!socket) {
        socket = memory_new(sizeof *socket);
        *socket = (socket_watch){{.fd = fd, .fire = on_socket_ready, .context = socket}, client};
        loop_watch(client->events, &socket->watched);
        curl_multi_assign(client->multi, fd, socket);
    }
    socket->watched.events =
        (short)((wanted & CURL_POLL_IN ? POLLIN : 0) | (wanted & CURL_POLL_OUT ? POLLOUT : 0));
    return 0;
}

static int track_timer(CURLM *, long milliseconds, void *context) {
    http_client *client = context;
    client->timer.due =
        milliseconds < 0 ? 0 : loop_now(client->events) + (double)milliseconds / 1000;
    return 0;
}

static size_t collect_head(const char *data, size_t size, size_t count, void *context) {
    http_transfer *transfer = context;
    slice line = {data, size * count};
    transfer->head_bytes += line.len; // interim responses and trailers count too
    if (transfer->head_bytes > (size_t)HEAD_LIMIT_KB << 10U) {
        return 0;
    }
    if (transfer->head_complete) {
        return line.len;
    }
    buffer_add(&transfer->head, line);
    if (slice_trim(line).len == 0) {
        long status = 0;
        curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
        transfer->status = (int)status;
        transfer->head_complete = status >= 200;
        struct curl_header *coding = NULL;
        transfer->compressed = curl_easy_header(transfer->easy, "Content-Encoding", 0, CURLH_HEADER,
                                                -1, &coding) == CURLHE_OK &&
                               !slice_is_nocase(slice_of(coding->value), "identity");
        if (!transfer->head_complete) {
            buffer_clear(&transfer->head);
        }
    }
    return line.len;
}

// libcurl goes on inflating into a buffer of its own while a transfer is paused. So compressed
// responses never wait for their turn, and share one limit.
static bool may_inflate(const http_client *client) {
    size_t held = 0;
    for (const http_transfer *each = client->active; each; each = each->next) {
        held += each->compressed && !each->dropped ? each->held + each->body.len : 0;
    }
    return loop_within_limit(client->events, held, "compressed data that inflates to a size");
}

static size_t collect_body(const char *data, size_t size, size_t count, void *context) {
    http_transfer *transfer = context;
    loop *events = transfer->client->events;
    if (transfer->compressed && !may_inflate(transfer->client)) {
        return 0;
    }
    if (!transfer->compressed &&
        !loop_may_hold(events, transfer, transfer->held + transfer->body.len)) {
        transfer->paused = true;
        transfer->client->budget.due = loop_now(events) + LOOP_BUDGET_RETRY;
        return loop_halted(events) ? 0 : CURL_WRITEFUNC_PAUSE;
    }
    buffer_add(&transfer->body, (slice){data, size * count});
    return size * count;
}

// libcurl would silently send the request again when a reused connection closes.
static int refuse_repeat(void *context, const char *, const char *, int, int) {
    http_transfer *transfer = context;
    return ++transfer->attempts > 1 ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

http_client *http_client_new(loop *events, const http_settings *settings) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    http_client *client = memory_new(sizeof *client);
    *client = (http_client){.events = events,
                            .settings = *settings,
                            .sockets = connections_new(),
                            .multi = curl_multi_init(),
                            .timer = {.fd = -1, .fire = on_timer, .context = client},
                            .budget = {.fd = -1, .fire = on_budget_retry, .context = client}};
    loop_watch(events, &client->timer);
    loop_watch(events, &client->budget);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, track_socket);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, track_timer);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)CONNECTIONS_KEPT);
    return client;
}

static void free_transfers(http_transfer *list) {
    for (http_transfer *next; list; list = next) {
        next = list->next;
        detach(list);
        curl_easy_cleanup(list->easy);
        curl_slist_free_all(list->headers);
        buffer_free(&list->head);
        buffer_free(&list->body);
        free(list);
    }
}

void http_client_free(http_client *client) {
    if (client) {
        free_transfers(client->active);
        free_transfers(client->spare);
        curl_multi_cleanup(client->multi);
        loop_unwatch(client->events, &client->timer);
        loop_unwatch(client->events, &client->budget);
        buffer_free(&client->last_url);
        connections_free(client->sockets);
        free(client);
        curl_global_cleanup();
    }
}

static void set_text(CURL *easy, CURLoption option, const char *value) {
    if (value) {
        curl_easy_setopt(easy, option, value);
    }
}

static http_transfer *new_transfer(http_client *client) {
    http_transfer *transfer = memory_new(sizeof *transfer);
    CURL *easy = transfer->easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->cause);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, collect_head);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, collect_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, refuse_repeat);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
    connections_follow(client->sockets, easy);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    // HTTP/2 would not carry the odd header values of the probes.
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "identity");
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "mcpassay/" MCPASSAY_VERSION);
    const http_settings *settings = &client->settings;
    set_text(easy, CURLOPT_CAINFO, settings->cacert);
    set_text(easy, CURLOPT_CAPATH, settings->capath);
    set_text(easy, CURLOPT_SSLCERT, settings->cert);
    set_text(easy, CURLOPT_SSLKEY, settings->key);
    set_text(easy, CURLOPT_KEYPASSWD, settings->pass ? settings->pass : ""); // never prompt
    set_text(easy, CURLOPT_PROXY, settings->proxy);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, settings->insecure ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, settings->insecure ? 0L : 2L);
    return transfer;
}

static struct curl_slist *header_lines(const header_list *headers) {
    struct curl_slist *lines = curl_slist_append(NULL, "Expect:");
    buffer line = {0};
    for (size_t i = 0; i < headers->count; i++) {
        const header *field = &headers->items[i];
        bool empty = slice_trim(slice_of(field->value)).len == 0;
        buffer_clear(&line);
        buffer_text(&line, field->name);
        buffer_text(&line, empty ? ";" : ": "); // `Name:` would remove the header
        buffer_text(&line, empty ? "" : field->value);
        lines = curl_slist_append(lines, line.data);
    }
    buffer_free(&line);
    return lines;
}

const char *http_proxy_variable(size_t index) {
    static const char *const names[] = {"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy",
                                        "ALL_PROXY"};
    for (size_t i = 0; i < COUNT(names); i++) {
        if (getenv(names[i]) && index-- == 0) {
            return getenv(names[i]);
        }
    }
    return NULL;
}

// Proxy variables must not capture loopback; a proxy that the user names does.
static const char *hosts_without_proxy(http_client *client, const char *url) {
    if (!text_is(client->last_url.data, url)) {
        buffer_clear(&client->last_url);
        buffer_text(&client->last_url, url);
        client->last_url_is_loopback = url_is_loopback(url);
    }
    return client->last_url_is_loopback && !client->settings.proxy ? "*" : client->settings.noproxy;
}

http_transfer *http_start(http_client *client, const http_request *request,
                          http_listener listener) {
    http_transfer *transfer = client->spare ? client->spare : new_transfer(client);
    client->spare = transfer->next;
    curl_slist_free_all(transfer->headers);
    buffer_clear(&transfer->head);
    *transfer = (http_transfer){.client = client,
                                .next = client->active,
                                .easy = transfer->easy,
                                .headers = header_lines(&request->headers),
                                .listener = listener,
                                .head = transfer->head,
                                .body = transfer->body};
    client->active = transfer;
    CURL *easy = transfer->easy;
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_NOPROXY, hosts_without_proxy(client, request->url));
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)request->new_connection);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, (long)request->close_after);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    if (request->body.data) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body.data);
    } else {
        curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
    }
    curl_multi_add_handle(client->multi, easy);
    return transfer;
}

void http_abort(http_transfer *transfer) {
    detach(transfer);
}

bool http_is_gateway_error(int status) {
    return status >= 502 && status <= 504;
}
