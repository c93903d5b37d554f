#include "transport/connections.h"

#include "base/arena.h"

#include <unistd.h>

typedef struct {
    bool open, in_use;
} connection;

struct connections {
    arena *memory;
    LIST(connection) by_descriptor;
};

connections *connections_new(void) {
    arena *memory = arena_new();
    connections *all = ARENA_NEW(memory, connections);
    all->memory = memory;
    return all;
}

void connections_free(connections *all) {
    arena_free(all->memory);
}

static connection *connection_at(connections *all, curl_socket_t fd) {
    while (all->by_descriptor.count <= (size_t)fd) {
        LIST_ADD(all->memory, all->by_descriptor, (connection){0});
    }
    return &all->by_descriptor.items[fd];
}

static int note_opening(void *all, curl_socket_t fd, curlsocktype) {
    *connection_at(all, fd) = (connection){.open = true, .in_use = true};
    return CURL_SOCKOPT_OK;
}

static int close_socket(void *all, curl_socket_t fd) {
    connection_at(all, fd)->open = false;
    return close(fd);
}

void connections_follow(connections *all, CURL *easy) {
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, note_opening);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, all);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, all);
}

void connections_set_in_use(connections *all, curl_socket_t fd, bool in_use) {
    connection_at(all, fd)->in_use = in_use;
}

void connections_end_idle(connections *all) {
    for (size_t fd = 0; fd < all->by_descriptor.count; fd++) {
        connection *each = &all->by_descriptor.items[fd];
        if (each->open && !each->in_use) {
            shutdown((int)fd, SHUT_RDWR);
            each->open = false;
        }
    }
}
