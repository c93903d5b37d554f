#include "client/pacing.h"

constexpr int DEFAULT_CONNECTIONS = 48;
// A burst of connections overflows a small listen queue, which costs a second each. A request
// that has taken this long has been accepted.
constexpr double burst_seconds = 0.01;
constexpr double longest_doze = 0.002;

static size_t oldest_in_burst(const client *owner) {
    size_t oldest = 0;
    for (size_t i = 1; i < CLIENT_BURST; i++) {
        oldest = owner->burst[i].at < owner->burst[oldest].at ? i : oldest;
    }
    return oldest;
}

static bool has_free_connection(void *context) {
    const client *owner = context;
    size_t usual = owner->overloaded ? 1 : owner->maybe_serial ? CLIENT_BURST : DEFAULT_CONNECTIONS;
    return owner->connections < (owner->target->jobs ? owner->target->jobs : usual);
}

static bool burst_has_room(void *context) {
    return ((const client *)context)->burst_timer.due == 0;
}

// One timer for all that wait: with a deadline each, all would wake for the one free slot.
static void fill_slot(client *owner, size_t slot, const exchange *x) {
    owner->burst[slot].sent = x;
    owner->burst[slot].at = x ? client_now(owner) : 0;
    size_t oldest = oldest_in_burst(owner);
    owner->burst_timer.due =
        owner->burst[oldest].sent ? owner->burst[oldest].at + burst_seconds : 0;
}

void pacing_end_burst(void *owner, short) {
    fill_slot(owner, oldest_in_burst(owner), NULL);
}

void pacing_await_turn(client *owner) {
    // The limit gives way after a while, as the holder may be waiting for this very message.
    double patience = client_now(owner) + owner->target->timeout / 2;
    owner->queued++;
    while (!loop_halted(owner->events)) {
        double now = client_now(owner);
        if (owner->maybe_serial) { // a queue that still moves is waited for
            patience = fmax(patience, owner->answered_at + owner->target->timeout);
        }
        if (now < owner->paused_until) {
            loop_wait(owner->events, NULL, NULL, owner->paused_until);
        } else if (!owner->unpaced && now < patience && !has_free_connection(owner)) {
            loop_wait(owner->events, has_free_connection, owner, patience);
        } else if (!owner->unpaced && !burst_has_room(owner)) {
            loop_wait(owner->events, burst_has_room, owner, NEVER);
        } else {
            break;
        }
    }
    owner->queued--;
}

void pacing_started(exchange *x) {
    client *owner = x->session->client;
    fill_slot(owner, oldest_in_burst(owner), x);
    x->crowded = owner->connections > CLIENT_BURST;
    owner->connections += x->kind != SENT_BARE; // a stream may keep its head back
}

void pacing_release(exchange *x) {
    client *owner = x->session->client;
    owner->connections -= x->transfer && x->status == 0 && x->kind != SENT_BARE;
    for (size_t i = 0; i < CLIENT_BURST; i++) {
        if (owner->burst[i].sent == x) {
            // The server's queue is as long as this request took, so it has work for half of that.
            if (owner->queued) {
                double took = client_now(owner) - owner->burst[i].at;
                loop_doze(owner->events, fmin(took / 2, longest_doze));
            }
            fill_slot(owner, i, NULL);
        }
    }
}

void pacing_learn(const exchange *x, slice head) {
    constexpr int CONVINCING = 3;
    const session *s = x->session;
    client *owner = s->client;
    if (!owner->heard_head) {
        owner->heard_head = true;
        owner->maybe_serial = slice_starts(head, "HTTP/1.0") ||
                              text_starts(exchange_header(x, "Server"), "BaseHTTP/");
    }
    for (size_t i = 0; owner->maybe_serial && i < s->exchange_count && s->exchanges[i] != x; i++) {
        const exchange *earlier = s->exchanges[i];
        if (earlier->transfer && !earlier->status && !earlier->repeats) {
            owner->maybe_serial = ++owner->overtakings < CONVINCING;
            break;
        }
    }
}
