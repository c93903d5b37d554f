// Sends moves without waiting until one asks for it. Invalid input on a shared channel need not be
// answered, so it is never waited for: a ping behind it shows that it has been read.
#include "campaign/stage.h"
#include "campaign/values.h"

#include <signal.h>

constexpr int LINES_PER_WRITE = 16;
constexpr int DEFAULT_CONNECTIONS = 6;
constexpr int HASTE = 20;

typedef struct {
    stage *stage;
    performance *show;
    session *session;
    client *client;
    table ids, tokens; // the unusual ones in use
    size_t awaited, judged;
    bool unfenced; // input has gone out that nothing waits for
    bool expired;  // the server has been silent for too long
} player;

static exchange *sent_under(const player *p, size_t before, size_t label) {
    const move *found = script_find(p->show->moves, before, label);
    return found ? p->show->sent[found - p->show->moves->items] : NULL;
}

static void keep_to_rate(const player *p) {
    stage *self = p->stage;
    if (self->rate > 0) {
        session_flush(p->session);
        loop_wait(p->client->events, NULL, NULL, self->next_send_at);
        self->next_send_at = client_now(p->client) + 1 / self->rate;
    }
}

// Ids and progress tokens must not repeat, so an unusual one is used once in a script.
static void make_unique(player *p, table *in_use, cJSON *id) {
    arena *memory = p->show->memory;
    if (id && id->valuestring &&
        (id_is_plain(id) || table_put(in_use, memory, id_likeness(memory, id), id))) {
        value_replace(id, json_build(memory, "%z", ++p->client->next_id));
    }
}

// What the server returned goes back to it only if it is opaque or inert.
static cJSON *borrowed(const player *p, size_t index, const borrowing *loan) {
    arena *memory = p->show->memory;
    const exchange *lender = sent_under(p, index, loan->from);
    if (!lender || !loan->source) {
        return lender ? json_copy(memory, lender->id) : NULL;
    }
    const char *text = json_text(json_at(lender->response, loan->source));
    text = text ? arena_format(memory, "%s%s", text, loan->suffix) : NULL;
    bool opaque = text_among(loan->source, "/result/nextCursor /result/requestState") &&
                  text_among(loan->into, "/params/cursor /params/requestState");
    return text && (opaque || text_is_harmless(text)) ? json_string(memory, text) : NULL;
}

static request request_of(player *p, size_t index) {
    arena *scratch = p->show->memory;
    const move *one = &p->show->moves->items[index];
    request made = {.memory = scratch,
                    .body = json_copy(scratch, one->body),
                    .raw = one->raw,
                    .http_method = one->http_method,
                    .headers = one->headers,
                    .pieces = one->pieces,
                    .held = !one->pieces,
                    .invalid = one->standing != STANDING_VALID};
    cJSON *id = json_get(made.body, "id");
    cJSON *token = move_token(made.body);
    bool twins = token_is_plain_id(made.body);
    make_unique(p, &p->ids, id);
    twins ? value_replace(token, id) : make_unique(p, &p->tokens, token);
    for (size_t i = 0; made.body && i < one->borrowings.count; i++) {
        cJSON *value = borrowed(p, index, &one->borrowings.items[i]);
        one->borrowings.items[i].unmet = !value;
        if (value) {
            json_set_at(scratch, made.body, one->borrowings.items[i].into, value);
        }
    }
    made.invalid |= one->borrowings.count && !body_is_valid(p->stage->era, made.body);
    return made;
}

static bool has_status(void *x) {
    return ((const exchange *)x)->status != 0;
}

// The time runs from the last answer to anything: a server may serve one request at a time.
static void watch_while_lively(player *p, exchange *x, loop_condition *ready, double patience) {
    const client *owner = p->client;
    for (double left = patience; left > 0 && !exchange_watch(x, ready, left);) {
        left = fmax(owner->answered_at, owner->paused_until) + patience - client_now(owner);
        left = loop_halted(owner->events) ||
                       client_now(owner) - x->sent_at > 4 * owner->target->timeout
                   ? 0
                   : left;
    }
}

static void await_move(player *p, size_t index) {
    exchange *x = p->show->sent[index];
    bool unowed = x && x->invalid && session_is_shared(p->session);
    if (!x || x->outcome != OUTCOME_OPEN || p->expired || text_is(x->http_method, "GET") ||
        (unowed && !x->http_method)) {
        return;
    }
    loop_condition *ready = unowed || x->kind == SENT_BARE ? has_status
                            : exchange_listens(x)          ? exchange_has_notification
                                                           : NULL;
    // Servers leave a repeated id, or a message that wants no answer, hanging.
    bool hasty = p->show->hasty && x->invalid &&
                 (p->show->moves->items[index].shares_id || !exchange_answers_due(x));
    double start = client_now(p->client);
    watch_while_lively(p, x, ready, p->show->patience / (hasty ? HASTE : 1));
    p->show->spent[index] = client_now(p->client) - start;
    // After a garbled message each wait ends by itself, but only a ping tells if the server lives.
    bool given_up = x->outcome == OUTCOME_GARBLED && !x->answers && session_is_shared(p->session);
    p->expired = given_up || (!hasty && x->outcome == OUTCOME_OPEN && !(ready && ready(x)));
}

static exchange *send_ping(player *p, bool new_connection) {
    request ping = request_new(p->session, p->show->memory, request_ping_method(p->session), NULL);
    ping.new_connection = new_connection;
    keep_to_rate(p);
    return session_send(p->session, &ping);
}

static void check_health(player *p, exchange *ping) {
    stage *self = p->stage;
    // A server that cannot be started again is given up only after the whole time-out.
    double patience = stage_owns_server(self) ? p->show->patience : p->client->target->timeout;
    watch_while_lively(p, ping, NULL, patience);
    if (!oracle_serves(self, ping) && ping->outcome != OUTCOME_OPEN && !p->session->ended) {
        // Once may be chance, or a moment's overload.
        loop_wait(p->client->events, NULL, NULL,
                  client_now(p->client) +
                      (ping->outcome == OUTCOME_DROPPED ? 0 : p->show->patience));
        exchange_release(ping);
        ping = send_ping(p, true);
        watch_while_lively(p, ping, NULL, patience);
    }
    if (!oracle_serves(self, ping) && !loop_halted(p->client->events)) {
        oracle_blame_server(self, ping);
    }
    self->stale |= !stage_session_deleted(self) && (ping->status == 401 || ping->status == 403 ||
                                                    (p->session->id && !ping->result));
    exchange_release(ping);
    p->unfenced = false;
}

// Waits for all that has been sent, and judges it. False when the script cannot go on.
static bool settle(player *p, bool with_ping) {
    bool shared = session_is_shared(p->session);
    session_flush(p->session);
    for (; p->awaited < p->show->played; p->awaited++) {
        await_move(p, p->awaited);
    }
    bool troubled = p->expired || p->session->ended;
    for (size_t i = p->judged; i < p->show->played; i++) {
        const exchange *x = p->show->sent[i];
        troubled |= x && (x->outcome == OUTCOME_DROPPED || x->status >= 500);
    }
    if (with_ping || troubled || (shared && p->unfenced)) {
        check_health(p, send_ping(p, false));
    }
    bool usable = !p->show->fatal && !p->stage->stale && !loop_halted(p->client->events);
    for (; usable && p->judged < p->show->played; p->judged++) {
        const exchange *x = p->show->sent[p->judged];
        // After one silence the others were not given their time.
        if (x && (x->outcome != OUTCOME_OPEN || p->show->spent[p->judged] >= p->show->patience)) {
            oracle_judge(p->stage, p->judged);
        }
    }
    return usable && !p->expired;
}

static bool has_free_connection(void *context) {
    const player *p = context;
    size_t busy = 0;
    for (size_t i = p->awaited; i + 1 < p->show->played; i++) {
        const exchange *x = p->show->sent[i];
        busy += x && x->outcome == OUTCOME_OPEN && x->kind != SENT_BARE && !x->seen.acknowledged &&
                !(x->invalid && x->status);
    }
    return busy < (p->client->target->jobs ? p->client->target->jobs : DEFAULT_CONNECTIONS);
}

// Only a wait for one exchange repeats it after a 429 or resumes its stream, so after a moment
// the oldest one is waited for.
static void await_connection(player *p) {
    constexpr double moment = 0.02;
    while (p->session->channel != CHANNEL_STDIO &&
           !loop_wait(p->client->events, has_free_connection, p,
                      client_now(p->client) + (p->expired ? 0 : moment))) {
        do {
            await_move(p, p->awaited++);
        } while (!has_free_connection(p));
    }
}

// A notice that names a flawed id is flawed too, and on HTTP+SSE would be waited out.
static void cancel(exchange *x) {
    if (x->kind == SENT_REQUEST || x->session->channel != CHANNEL_SSE) {
        exchange_cancel(x);
    }
}

static void send_move(player *p, size_t index) {
    const move *one = &p->show->moves->items[index];
    await_connection(p);
    keep_to_rate(p);
    if (one->kind > MOVE_BARE) {
        exchange *subject = sent_under(p, index, one->subject);
        if (subject && subject->transmitted) {
            if (subject->transfer) {
                loop_wait(p->client->events, NULL, NULL, 0); // so that its request is on its way
            }
            one->kind == MOVE_CANCEL ? cancel(subject) : exchange_disconnect(subject);
        }
        return;
    }
    bool ends = move_ends_session(p->stage->era, one);
    if (ends && !stage_may_end_session(p->stage)) {
        return;
    }
    p->stage->off_era |= ends;
    request made = request_of(p, index);
    exchange *x = p->show->sent[index] = session_send(p->session, &made);
    p->unfenced |= x->invalid;
    p->stage->off_era |=
        x->transmitted && one->standing == STANDING_OFF_ERA && session_is_shared(p->session);
    if (index % LINES_PER_WRITE == LINES_PER_WRITE - 1) {
        session_flush(p->session);
    }
}

static void end_subscriptions(const player *p) {
    for (size_t i = 0; i < p->show->played; i++) {
        exchange *x = p->show->sent[i];
        if (x && x->outcome == OUTCOME_OPEN && exchange_listens(x)) {
            cancel(x);
        }
    }
}

void stage_play(stage *self, performance *show) {
    const script *moves = show->moves;
    show->sent = arena_alloc(show->memory, moves->count * sizeof(exchange *));
    show->spent = arena_alloc(show->memory, moves->count * sizeof(double));
    self->current = show;
    bool going = stage_open(self);
    show->started_at = client_now(self->client);
    player p = {.stage = self, .show = show, .session = self->session, .client = self->client};
    while (going && show->played < moves->count) {
        // Answers are read between pieces, and which had come by then must not depend on timing.
        const move *next = &moves->items[show->played];
        bool waits = p.expired || (show->played && (next->waits || next->pieces));
        going = !waits || settle(&p, false);
        if (going) {
            send_move(&p, show->played++);
        }
    }
    if (going && settle(&p, false)) {
        end_subscriptions(&p);
        if (show->linger > 0) {
            loop_wait(p.client->events, NULL, NULL, client_now(p.client) + show->linger);
        }
        settle(&p, true);
    }
    self->stale |= stage_session_deleted(self);
    self->current = NULL;
}

void stage_release(stage *self, performance *show) {
    for (size_t i = 0; i < show->played; i++) {
        exchange *x = show->sent[i];
        if (x && x->outcome == OUTCOME_OPEN && !x->invalid && !show->fatal) {
            exchange_cancel(x);
        }
        if (x) {
            exchange_release(x);
        }
        show->sent[i] = NULL;
    }
    // If more than its stream has gone after all, the next opening fails and restarts it.
    bool lost = show->fatal && !show->symptoms.items[0].stream_only;
    if (lost && stage_owns_server(self)) {
        // One that is stuck would not heed SIGTERM.
        process_signal(self->session->process ? self->session->process : self->client->hosted,
                       SIGKILL);
    }
    if (show->fatal || self->stale) {
        stage_close(self, lost);
    }
}
