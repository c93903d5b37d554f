#include "campaign/mutate.h"

constexpr int TRIES = 8;
constexpr int MOST_STACKED = 4;

// Later moves more often: the earlier ones have set the scene.
static move *choose_message(const mutator *m, const script *moves) {
    move *chosen = &moves->items[rng_below(m->dice, moves->count)];
    bool eligible = chosen->body || chosen->kind == MOVE_BARE;
    return eligible && one_in(m->dice, 2) ? chosen : script_last_message(moves);
}

static void mutate_validly(const mutator *m, move *one) {
    const cJSON *params = json_get(one->body, "params");
    size_t choice = rng_below(m->dice, 16);
    if (choice == 0) {
        mutate_envelope(m, one);
    } else if (choice < 3) {
        for (size_t count = choice; count; count--) {
            mutate_meta(m, one);
        }
    } else if (choice < 4) {
        mutate_echo(m, one);
    } else if (choice < 10 && json_get(params, "inputResponses")) {
        mutate_tree(m, json_get(params, "inputResponses"));
    } else if (choice < 14 && json_get(params, "arguments")) {
        mutate_arguments(m, one);
    } else {
        mutate_params(m, one);
    }
}

static void mutate_once(const mutator *m, script *moves) {
    move *one = choose_message(m, moves);
    bool http = m->era->channel != CHANNEL_STDIO;
    size_t choice = rng_below(m->dice, m->valid ? 8 : http ? 20 : 16);
    if (choice == 0 || !one) {
        do { // a state is seldom reached in one step
            mutate_sequence(m, moves);
        } while (one_in(m->dice, 3));
    } else if (choice >= 16 || one->kind == MOVE_BARE) {
        mutate_headers(m, one);
    } else if (!one->body) {
        *moves = (script){0};
        script_append(m->memory, moves, &corpus_pick(m->pool, m->dice, true)->moves, 0);
    } else if (choice < 8) {
        mutate_validly(m, one);
        // How a header is compared depends on the value that it mirrors.
        const listed *tool = http && !m->valid ? move_tool(m->era, one) : NULL;
        if (tool && tool->mirrored && one_in(m->dice, 2)) {
            mutate_headers(m, one);
        }
    } else if (choice < 11) {
        mutate_tree(m, one->body);
    } else if (choice < 12) {
        mutate_envelope(m, one);
    } else if (choice < 13) {
        mutate_meta(m, one);
    } else if (choice < 14) {
        mutate_params(m, one);
    } else {
        mutate_bytes(m, one);
    }
}

script mutate(const corpus *pool, arena *memory, rng *dice, standing worst) {
    mutator m = {{memory, dice, &pool->words}, pool, pool->era, memory, dice,
                 worst == STANDING_VALID};
    for (size_t tries = 0;; tries++) {
        script moves = {0};
        script_append(memory, &moves, &corpus_pick(pool, dice, m.valid || tries >= TRIES)->moves,
                      0);
        size_t count = 1 + rng_below(dice, 1 + rng_below(dice, MOST_STACKED));
        for (size_t i = 0; tries < TRIES && i < count; i++) {
            mutate_once(&m, &moves);
            const move *last = script_last_message(&moves);
            count = last && !last->body ? 0 : count;
        }
        if (script_judge(pool->era, &moves) <= worst) {
            return moves;
        }
    }
}
