// The exchanges that a session remembers, so that a late message finds what it is about.
#include "client/inbound.h"

constexpr int REMEMBERED = 256;
constexpr int REMEMBERED_IF_OVER = 32;

// Its response came on a stream of its own, and no later message can be about it.
static bool is_over(const exchange *x) {
    return !session_is_shared(x->session) && x->answers && x->stream == STREAM_COMPLETE &&
           !exchange_listens(x) && !json_get(x->meta, "progressToken");
}

static void forget_old(session *s) {
    size_t kept = 0;
    for (size_t i = 0; i < s->exchange_count; i++) {
        exchange *old = s->exchanges[i];
        bool subscribed = old->outcome == OUTCOME_OPEN && old->seen.acknowledged;
        size_t later = s->exchange_count - 1 - i;
        if (later >= REMEMBERED_IF_OVER && (later >= REMEMBERED || is_over(old)) && old->released &&
            !old->transfer && !subscribed && old != s->last_answered) {
            s->forgot_unanswered |= old->answers == 0 && old->kind != SENT_REPLY &&
                                    old->kind != SENT_NOTIFICATION && old->kind != SENT_BARE;
            exchange_free(old);
        } else {
            s->exchanges[kept++] = old;
        }
    }
    s->exchange_count = kept;
}

void roster_add(session *s, exchange *x) {
    if (s->exchange_count == s->exchange_capacity) {
        forget_old(s);
        s->exchange_capacity = s->exchange_count + s->exchange_count / 4 + 16;
        s->exchanges = memory_resize(s->exchanges, s->exchange_capacity * sizeof(exchange *));
    }
    s->exchanges[s->exchange_count++] = x;
}
