// Legacy sessions: the table, the handshake and the log level.
#include "hook.h"
#include "http.h"
#include "offer.h"

#include <event2/util.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int MOST_SESSIONS = 512;

static const char *const levels[LEVEL_NONE] = {"debug", "info",     "notice", "warning",
                                               "error", "critical", "alert",  "emergency"};

int level_parse(const char *name) {
    int level = 0;
    while (level < LEVEL_NONE && !text_is(levels[level], name)) {
        level++;
    }
    return level;
}

const char *level_name(int level) {
    return levels[level];
}

session *session_new(server *host) {
    if (host->session_count == MOST_SESSIONS) {
        session_end(host, TAILQ_FIRST(&host->sessions));
    }
    session *client = memory_new(sizeof *client);
    unsigned long long secret[2];
    evutil_secure_rng_get_bytes(secret, sizeof secret);
    buffer id = {0};
    buffer_format(&id, "%016llx%016llx", secret[0], secret[1]);
    server_duty(host, "session-id", &id);
    snprintf(client->id, sizeof client->id, "%s", id.data);
    buffer_free(&id);
    client->log_level = LEVEL_INFO;
    TAILQ_INSERT_TAIL(&host->sessions, client, link);
    host->session_count++;
    return client;
}

session *session_find(server *host, const char *id) {
    session *client = NULL;
    if (!id) {
        return NULL;
    }
    TAILQ_FOREACH(client, &host->sessions, link) {
        if (client->id[0] == id[0] && text_is(client->id, id)) {
            TAILQ_REMOVE(&host->sessions, client, link);
            TAILQ_INSERT_TAIL(&host->sessions, client, link);
            break;
        }
    }
    return client;
}

void session_end(server *host, session *client) {
    TAILQ_REMOVE(&host->sessions, client, link);
    host->session_count--;
    for (call *next, *each = TAILQ_FIRST(&host->calls); each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->session == client) {
            call_run(each, call_conclude);
        }
    }
    exchanges_leave_session(host, client);
    for (size_t i = 0; i < REPLAYED_EVENTS; i++) {
        buffer_free(&client->past[i].frame);
    }
    free(client);
}

void session_initialize(call *self) {
    if (self->http && self->out == &self->http->channel) {
        self->http->session = NULL; // making room may end the one that the request named
        self->session = self->http->session = session_new(self->server);
        buffer_format(&self->http->reply_headers, "Mcp-Session-Id: %s\r\n", self->session->id);
    }
    session *client = self->session;
    if (!client || client->negotiated) {
        call_fail(self, "initialized", INVALID_REQUEST, "The session has already begun.", NULL);
        return;
    }
    revision wanted = revision_parse(slice_of(json_get_text(self->params, "protocolVersion")));
    revision newest = self->server->options.newest_legacy;
    self->revision = client->revision = wanted < newest ? wanted : newest;
    client->negotiated = true;
    client->abilities = abilities_of(json_get(self->params, "capabilities"));
    call_result(
        self, json_build(self->memory,
                         "{'protocolVersion':%s,'capabilities':%j,'serverInfo':%j,"
                         "'instructions':%j}",
                         revision_name(client->revision), catalogue_part(self, "capabilities"),
                         catalogue_part(self, "serverInfo"), catalogue_part(self, "instructions")));
}

void session_set_level(call *self) {
    int level = level_parse(json_get_text(self->params, "level"));
    if (!refuse_if(self, level == LEVEL_NONE, "log-level", INVALID_PARAMS, "Unknown log level.")) {
        self->session->log_level = level;
        call_result(self, json_new(self->memory, cJSON_Object));
    }
}
