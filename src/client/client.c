#include "client/client.h"

#include "client/pacing.h"
#include "transport/platform.h"

constexpr double poll_interval = 0.01;
constexpr double stop_grace = 2;
constexpr double distant_seconds = 0.03;

static void on_time_limit(void *context, short) {
    client *self = context;
    loop_halt(self->events, "the run was cut short by --max-time after %.0f s", client_now(self));
}

client *client_new(const target *to, observer watcher) {
    arena *memory = arena_new();
    client *self = ARENA_NEW(memory, client);
    *self = (client){.memory = memory,
                     .events = loop_new(),
                     .target = to,
                     .watcher = watcher,
                     .url = to->url,
                     .time_limit = {.fd = -1, .fire = on_time_limit, .context = self},
                     .burst_timer = {.fd = -1, .fire = pacing_end_burst, .context = self},
                     .next_id = FIRST_REQUEST_ID,
                     .latency = NEVER};
    self->standard_meta =
        json_build(memory,
                   "{'" META_VERSION "':%s,'" META_CAPABILITIES "':{},'" META_CLIENT_INFO
                   "':{'name':'mcpassay','version':'" MCPASSAY_VERSION "'}}",
                   revision_name(REVISION_MODERN));
    self->http = to->url ? http_client_new(self->events, &to->http) : NULL;
    loop_watch(self->events, &self->time_limit);
    loop_watch(self->events, &self->burst_timer);
    return self;
}

void client_free(client *self) {
    process_free(self->hosted);
    platform_kill_children();
    http_client_free(self->http);
    loop_free(self->events);
    arena_free(self->memory);
}

double client_now(const client *self) {
    return loop_now(self->events);
}

bool client_is_distant(const client *self) {
    return self->latency > distant_seconds;
}

void client_limit_time(client *self, double seconds) {
    self->time_limit.due = seconds;
}

typedef struct {
    bool ended, answered;
    const char *cause;
    arena *memory;
} knock;

static void knock_head(void *context, int status, slice) {
    // A gateway is up before the server behind it.
    ((knock *)context)->answered = !http_is_gateway_error(status);
}

static size_t knock_body(void *, slice) {
    return 0;
}

static void knock_end(void *context, http_end how, const char *cause) {
    knock *attempt = context;
    attempt->ended = true;
    attempt->cause = how == HTTP_COMPLETE ? "only a gateway answers"
                                          : arena_text(attempt->memory, slice_of(cause));
}

static bool knock_over(void *context) {
    const knock *attempt = context;
    return attempt->ended || attempt->answered;
}

static knock knock_on_url(client *self, double deadline) {
    knock attempt = {.memory = self->memory, .cause = "no answer"};
    http_request request = {
        .method = "OPTIONS", .url = self->url, .new_connection = true, .close_after = true};
    http_transfer *transfer = http_start(
        self->http, &request, (http_listener){knock_head, knock_body, knock_end, &attempt});
    loop_wait(self->events, knock_over, &attempt, deadline);
    if (!attempt.ended) {
        http_abort(transfer);
    }
    return attempt;
}

const char *client_host(client *self) {
    const target *to = self->target;
    if (!to->url || !to->command.argv) {
        return NULL;
    }
    if (!self->hosted && knock_on_url(self, client_now(self) + to->timeout).answered) {
        return "something already answers at the URL, so the command's own server would not be "
               "the one tested; stop it, or leave out the command";
    }
    const char *error = NULL;
    process_free(self->hosted);
    self->hosted =
        process_start(self->events, self->memory, &to->command, (process_listener){0}, &error);
    double deadline = client_now(self) + to->start_timeout;
    while (!error && !loop_halted(self->events)) {
        knock attempt = knock_on_url(self, deadline);
        if (attempt.answered) {
            return NULL;
        }
        // A launcher may exit and leave the server running, so the whole group has to be gone.
        if (loop_wait(self->events, process_group_gone, self->hosted,
                      client_now(self) + poll_interval)) {
            error = arena_format(self->memory, "the command %s before the URL answered",
                                 process_fate(self->hosted, self->memory));
        } else if (client_now(self) >= deadline) {
            error = arena_format(self->memory,
                                 "the URL did not answer within %g s of starting the command (%s); "
                                 "check the port, or raise --start-timeout",
                                 to->start_timeout, attempt.cause);
        }
    }
    return error ? error : loop_halted(self->events);
}

void client_unhost(client *self) {
    if (self->hosted) {
        process_stop(self->hosted, stop_grace);
    }
}
