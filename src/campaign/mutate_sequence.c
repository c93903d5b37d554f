// Mutation of the order of things: more steps, values that the server returned, cancellation,
// disconnects and concurrency.
#include "campaign/mutate.h"

#include <string.h>

constexpr int LONGEST_SEQUENCE = 8;

static void add_move(const mutator *m, script *moves, move added) {
    added.label = script_last_label(moves) + 1;
    LIST_ADD(m->memory, *moves, added);
}

// A string of params, by preference one that is named like the offer.
static const char *slot_for(const mutator *m, const move *taker, const char *offer) {
    const char *name = strrchr(offer, '/') + 1;
    if (text_among(name, "nextCursor requestState")) {
        return *name == 'n' ? "/params/cursor" : "/params/requestState";
    }
    cJSON *params = json_get(taker->body, "params");
    cJSON *arguments = json_get(params, "arguments");
    node_list slots = nodes_below(m->memory, arguments ? arguments : params, true);
    const cJSON *slot = slots.count ? slots.items[rng_below(m->dice, slots.count)] : NULL;
    for (size_t i = 0; i < slots.count; i++) {
        slot = text_is(slots.items[i]->string, name) ? slots.items[i] : slot;
    }
    const char *pointer = slot ? json_pointer_to(m->memory, taker->body, slot) : NULL;
    for (slice rest = slice_from(slice_of(pointer), 1); rest.len;) {
        pointer = name_is_plain(arena_text(m->memory, slice_next(&rest, '/'))) ? pointer : NULL;
    }
    return pointer;
}

static void borrow(const mutator *m, script *moves) {
    constexpr int MOST_BORROWED = 2;
    static const char *const suffixes[] = {"", "", "", "", "", "0", "A", "=", "%"};
    move *taker = &moves->items[moves->count - 1];
    const move *lender = &moves->items[rng_below(m->dice, moves->count - 1)];
    if (taker == lender || !lender->offers.count || !json_get(taker->body, "params")) {
        return;
    }
    const char *offer = lender->offers.items[rng_below(m->dice, lender->offers.count)];
    const char *into = slot_for(m, taker, offer);
    if (into) {
        taker->borrowings.count %= MOST_BORROWED;
        LIST_ADD(m->memory, taker->borrowings,
                 (borrowing){into, lender->label, offer, PICK(m->dice, suffixes), false});
        taker->waits = true;
    }
}

// The last move takes the id of an earlier one, which may be in flight, answered or cancelled.
static void share_id(const mutator *m, script *moves, const move *lender) {
    move *taker = &moves->items[moves->count - 1];
    if (!m->valid && taker != lender && !taker->shares_id &&
        id_is_plain(json_get(lender->body, "id")) && json_get(taker->body, "id")) {
        taker->shares_id = true;
        LIST_ADD(m->memory, taker->borrowings, (borrowing){"/id", lender->label, NULL, "", false});
    }
}

static void splice(const mutator *m, script *moves) {
    const script *other = &corpus_pick(m->pool, m->dice, m->valid || !one_in(m->dice, 4))->moves;
    script joined = {0};
    bool other_first = one_in(m->dice, 3);
    script_append(m->memory, &joined, other_first ? other : moves, 0);
    size_t seam = joined.count;
    script_append(m->memory, &joined, other_first ? moves : other, script_last_label(&joined));
    joined.items[seam].waits = !one_in(m->dice, 4);
    *moves = joined;
    if (one_in(m->dice, 2)) {
        borrow(m, moves);
    } else if (one_in(m->dice, 4)) {
        share_id(m, moves, &moves->items[rng_below(m->dice, seam)]);
    }
}

static void repeat(const mutator *m, script *moves, size_t index) {
    move again = move_copy(m->memory, &moves->items[index]);
    again.waits = one_in(m->dice, 2);
    add_move(m, moves, again);
    if (one_in(m->dice, 3)) {
        share_id(m, moves, &moves->items[index]);
    }
}

static void interrupt(const mutator *m, script *moves, const move *subject) {
    bool disconnects = m->era->channel == CHANNEL_HTTP && one_in(m->dice, 2);
    add_move(m, moves,
             (move){.kind = disconnects ? MOVE_DISCONNECT : MOVE_CANCEL,
                    .subject = subject->label,
                    .waits = one_in(m->dice, 2)});
}

static void add_bare(const mutator *m, script *moves) {
    static const char *const verbs[] = {"GET", "GET", "DELETE", "PUT", "OPTIONS"};
    move added = {.kind = MOVE_BARE,
                  .http_method = bare_method_known(m->era, PICK(m->dice, verbs))};
    if (!move_ends_session(m->era, &added)) {
        mutate_headers(m, &added);
        add_move(m, moves, added);
    }
}

void mutate_sequence(const mutator *m, script *moves) {
    size_t index = rng_below(m->dice, moves->count);
    move *chosen = &moves->items[index];
    size_t choice = rng_below(m->dice, 16);
    if (moves->count >= LONGEST_SEQUENCE || (choice == 0 && moves->count > 1)) {
        // No script starts with the interruption of nothing.
        script_remove(moves, index + (index == 0 && moves->items[1].kind > MOVE_BARE), 1);
    } else if (choice == 1 && moves->count > 1) {
        chosen->waits = !chosen->waits || chosen->borrowings.count;
    } else if (choice == 2 && moves->count > 1) {
        borrow(m, moves);
    } else if (choice < 5 && chosen->kind == MOVE_MESSAGE) {
        repeat(m, moves, index);
    } else if (choice < 7 && chosen->kind == MOVE_MESSAGE) {
        interrupt(m, moves, chosen);
    } else if (choice == 7 && !m->valid && m->era->channel == CHANNEL_HTTP) {
        add_bare(m, moves);
    } else {
        splice(m, moves);
    }
}

script mutate_ending(const corpus *pool, arena *memory, rng *dice) {
    script moves = {0};
    script_append(memory, &moves, &corpus_pick(pool, dice, true)->moves, 0);
    size_t label = script_last_label(&moves) + 1;
    LIST_ADD(memory, moves,
             (move){.kind = MOVE_BARE,
                    .label = label,
                    .http_method = bare_method_known(pool->era, "DELETE"),
                    .waits = one_in(dice, 2)});
    size_t seam = moves.count;
    script_append(memory, &moves, &corpus_pick(pool, dice, true)->moves, label);
    moves.items[seam].waits = true;
    script_judge(pool->era, &moves);
    return moves;
}
