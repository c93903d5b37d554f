#include "campaign/stage.h"

#include "suite/monitor.h"

void stage_init(stage *self, const target *to, const catalogue *rules, double rate) {
    *self = (stage){
        .reporter = {.rules = rules, .found = oracle_hear, .context = self, .problems_only = true},
        .rate = rate};
    self->client = client_new(to, monitor_observer(&self->reporter));
    self->client->unpaced = true;
}

bool stage_owns_server(const stage *self) {
    return self->client->target->command.argv != NULL;
}

static const char *open_session(stage *self) {
    session *s = self->session = session_new(self->client, self->era->channel, self->era->revision);
    s->survey = self->era->survey;
    s->server_capabilities = self->era->server_capabilities;
    if (!session_connect(s)) {
        return s->failure;
    }
    // A modern server needs no opening; this one only waits for its start.
    bool opened = session_open(s, true) ||
                  (s->revision == REVISION_MODERN && s->opening->outcome == OUTCOME_ANSWERED &&
                   s->opening->status != 401 && s->opening->status != 403);
    return opened ? NULL
                  : arena_format(s->memory, "its opening gets %s",
                                 exchange_describe(s->opening, s->memory));
}

static const char *start_and_open(stage *self) {
    client *owner = self->client;
    const char *error =
        owner->hosted && process_group_gone(owner->hosted) ? client_host(owner) : NULL;
    self->used = true;
    return error ? error : open_session(self);
}

bool stage_open(stage *self) {
    client *owner = self->client;
    if (self->session || loop_halted(owner->events)) {
        return !loop_halted(owner->events);
    }
    const char *error = start_and_open(self);
    // Some HTTP servers allow one session in their life.
    if (error && owner->hosted) {
        stage_close(self, true);
        error = start_and_open(self);
    } else if (error && !self->era->ended && self->session && self->session->opening &&
               self->session->opening->status) {
        stage_close(self, false);
        self->session = self->era;
        error = NULL;
    }
    if (error) {
        loop_halt(owner->events, "the server did not come back: %s", error);
    }
    return !loop_halted(owner->events);
}

bool stage_may_end_session(const stage *self) {
    return self->session && self->session->id && self->session != self->era;
}

bool stage_session_deleted(const stage *self) {
    return self->session && self->session->id && self->session->deleted;
}

void stage_close(stage *self, bool fresh) {
    if (fresh && self->used) {
        client_unhost(self->client);
        self->used = false;
    }
    if (self->session && (self->session != self->era || self->stale)) {
        session_close(self->session);
    }
    if (self->session != self->era) {
        session_free(self->session);
    }
    self->session = NULL;
    self->off_era = self->stale = false;
}
