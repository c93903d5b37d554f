#include "campaign/corpus.h"

#include "campaign/values.h"
#include "client/answers.h"

#include <string.h>

// These bound the corpus, and with it the campaign's memory. Invalid entries have a bound of their
// own, or the many ways of being refused would crowd out the valid ones.
static const size_t most_kept[2] = {1500, 500};
static const size_t most_per_place[2] = {150, 30};
constexpr int LARGEST_KEPT = 2048;
constexpr int MOST_WORDS = 1000;
constexpr int LONGEST_SEED = 16;
constexpr int MOST_OFFERS = 8;
constexpr int MOST_ROUNDS = 5;

corpus *corpus_new(arena *memory, session *era) {
    corpus *pool = ARENA_NEW(memory, corpus);
    *pool = (corpus){.memory = memory, .era = era};
    return pool;
}

static shelf *shelf_for(corpus *pool, const script *moves) {
    const move *last = script_last_message(moves);
    slice place = slice_of(move_place(pool->era, last ? last : &moves->items[0]));
    shelf *found = table_get(&pool->by_place, place);
    if (!found) {
        found = ARENA_NEW(pool->memory, shelf);
        table_put(&pool->by_place, pool->memory, place, found);
        LIST_ADD(pool->memory, pool->shelves, found);
    }
    return found;
}

static bool ends_session(const corpus *pool, const script *moves) {
    bool ends = false;
    for (size_t i = 0; i < moves->count; i++) {
        ends |= move_ends_session(pool->era, &moves->items[i]);
    }
    return ends;
}

static const entry *shelve(corpus *pool, script moves) {
    entry *added = ARENA_NEW(pool->memory, entry);
    added->moves = moves;
    added->standing = script_judge(pool->era, &added->moves);
    if (!ends_session(pool, &moves)) { // its mutants would spoil round after round
        entry_list *row = &shelf_for(pool, &moves)->entries[added->standing != STANDING_VALID];
        LIST_ADD(pool->memory, *row, added);
    }
    return added;
}

const entry *corpus_seed(corpus *pool, script moves) {
    if (moves.count == 0 || moves.count > LONGEST_SEED) {
        return NULL;
    }
    const entry *added = shelve(pool, moves);
    LIST_ADD(pool->memory, pool->untried[added->standing], added);
    return added;
}

void corpus_add_word(corpus *pool, slice word) {
    constexpr int LONGEST_WORD = 32;
    if (word.len < 2 || word.len > LONGEST_WORD || pool->words.count == MOST_WORDS ||
        table_get(&pool->known_words, word)) {
        return;
    }
    char *copy = arena_text(pool->memory, word);
    if (name_is_plain(copy) && text_is_harmless(copy)) {
        table_put(&pool->known_words, pool->memory, slice_of(copy), copy);
        LIST_ADD(pool->memory, pool->words, copy);
    }
}

static const entry *any_of(const entry_list *entries, rng *dice) {
    return entries->items[rng_below(dice, entries->count)];
}

const entry *corpus_pick(const corpus *pool, rng *dice, bool valid) {
    const shelf *from = pool->shelves.items[rng_below(dice, pool->shelves.count)];
    // A place with more behaviours gets more turns.
    const shelf *rival = pool->shelves.items[rng_below(dice, pool->shelves.count)];
    from = rival->entries[0].count > from->entries[0].count && one_in(dice, 2) ? rival : from;
    bool other = !valid && (!from->entries[0].count || one_in(dice, 3));
    const entry_list *row = &from->entries[other];
    return any_of(row->count && !one_in(dice, 3) ? row : &pool->calls, dice);
}

const move *corpus_neighbour(const corpus *pool, rng *dice, const move *one) {
    const shelf *same = table_get(&pool->by_place, slice_of(move_place(pool->era, one)));
    return same && same->entries[0].count
               ? script_last_message(&any_of(&same->entries[0], dice)->moves)
               : NULL;
}

static bool is_new(corpus *pool, uint64_t feature) {
    slice key = {(const char *)&feature, sizeof feature};
    return !table_get(&pool->features, key) &&
           !table_put(&pool->features, pool->memory, arena_copy(pool->memory, key), pool);
}

// A new response at a place, or a new kind of argument that the place accepts.
static bool shows_news(corpus *pool, arena *scratch, const move *one, const exchange *x) {
    uint64_t place = slice_hash(slice_of(move_place(pool->era, one)));
    bool news = is_new(pool, hash_mix(place + one->borrowings.count, behaviour_of(x)));
    traits accepted =
        exchange_succeeded(x) ? traits_of_arguments(scratch, pool->era, one) : (traits){0};
    for (size_t i = 0; i < accepted.count; i++) {
        news |= is_new(pool, hash_mix(place, accepted.items[i]));
    }
    return news;
}

// A kind of request is cancelled or cut off for the first time. No response shows that state.
static bool interrupts_anew(corpus *pool, const script *input) {
    const move *last = &input->items[input->count - 1];
    const move *subject =
        last->kind > MOVE_BARE ? script_find(input, input->count - 1, last->subject) : NULL;
    return subject && subject->standing == STANDING_VALID && input->count == 2 &&
           is_new(pool, hash_mix(slice_hash(slice_of(move_place(pool->era, subject))),
                                 2 * (uint64_t)last->kind + last->waits));
}

static void find_offers(corpus *pool, const cJSON *value, const char *pointer, text_list *offers) {
    constexpr int LONGEST_POINTER = 60;
    constexpr int LONGEST_OFFER = 4096;
    if (json_text(value) && strlen(json_text(value)) < LONGEST_OFFER) {
        LIST_ADD(pool->memory, *offers, pointer);
        corpus_add_word(pool, slice_of(json_text(value)));
    }
    JSON_EACH (child, strlen(pointer) < LONGEST_POINTER ? value : NULL) {
        const char *name = child->string ? child->string : child == value->child ? "0" : NULL;
        if (offers->count < MOST_OFFERS && name_is_plain(name) &&
            !text_among(name, "_meta type resultType cacheScope mimeType role title description "
                              "icons annotations inputSchema outputSchema inputRequests")) {
            find_offers(pool, child, arena_format(pool->memory, "%s/%s", pointer, name), offers);
        }
    }
}

static void note_response(corpus *pool, move *one, const exchange *x) {
    constexpr int TEXT_READ = 400;
    one->offers = (text_list){0};
    find_offers(pool, x->result, "/result", &one->offers);
    for (slice rest = slice_part(slice_of(behaviour_text(x)), 0, TEXT_READ); rest.len;) {
        slice word = next_word(&rest);
        if (slice_find(x->bytes, word) == SIZE_MAX) {
            corpus_add_word(pool, word);
        }
    }
}

// A result that asks for input or has a next page gives a seed that goes on from it.
static void seed_next_step(corpus *pool, const script *input, const exchange *x) {
    const move *last = &input->items[input->count - 1];
    bool retry = exchange_needs_input(x);
    const char *source = retry ? "/result/requestState" : "/result/nextCursor";
    bool borrows = json_text(json_at(x->response, source));
    if (!last->body || last->standing != STANDING_VALID || input->count >= MOST_ROUNDS ||
        !(retry || borrows)) {
        return;
    }
    move next = {.label = script_last_label(input) + 1, .waits = true};
    next.body = retry ? answer_retry(pool->era, pool->memory, x, ANSWER_ACCEPT).body
                      : json_copy(pool->memory, last->body);
    if (borrows) {
        const char *into = retry ? "/params/requestState" : "/params/cursor";
        json_set_at(pool->memory, next.body, into, json_string(pool->memory, "example"));
        LIST_ADD(pool->memory, next.borrowings, (borrowing){into, last->label, source, "", false});
    }
    script longer = {0};
    script_append(pool->memory, &longer, input, 0);
    LIST_ADD(pool->memory, longer, next);
    corpus_seed(pool, longer);
}

// Whether what came back for the move depends on timing: it is cut off, or not waited out.
static bool is_unsteady(const corpus *pool, const script *input, size_t index) {
    bool unsteady = input->items[index].kind == MOVE_BARE;
    for (size_t i = index + 1; i < input->count && pool->era->channel != CHANNEL_STDIO; i++) {
        const move *later = &input->items[i];
        unsteady |= later->kind > MOVE_BARE && later->subject == input->items[index].label;
    }
    return unsteady;
}

const entry *corpus_learn(corpus *pool, arena *scratch, const script *input,
                          exchange *const *sent) {
    shelf *on = shelf_for(pool, input);
    size_t bytes = 0;
    size_t last = SIZE_MAX;
    bool other = false;
    for (size_t i = 0; i < input->count; i++) {
        other |= input->items[i].standing != STANDING_VALID;
        bytes += sent[i] ? sent[i]->bytes.len : 0;
        last = sent[i] && sent[i]->outcome != OUTCOME_BLOCKED ? i : last;
    }
    if (last == SIZE_MAX || bytes > LARGEST_KEPT * input->count ||
        on->kept[other] == most_per_place[other] || pool->kept[other] == most_kept[other] ||
        !((!is_unsteady(pool, input, last) &&
           shows_news(pool, scratch, &input->items[last], sent[last])) ||
          interrupts_anew(pool, input))) {
        return NULL;
    }
    script copy = {0};
    size_t lowest = SIZE_MAX;
    for (size_t i = 0; i < input->count; i++) {
        lowest = input->items[i].label < lowest ? input->items[i].label : lowest;
    }
    script_append(pool->memory, &copy, input, 1 - lowest); // its labels start at 1 again
    for (size_t i = 0; i < copy.count; i++) {
        if (sent[i] && !is_unsteady(pool, input, i) && (i == last || !copy.items[i].offers.count)) {
            note_response(pool, &copy.items[i], sent[i]);
        }
    }
    on->kept[other]++;
    pool->kept[other]++;
    traits found = traits_of(scratch, pool->era, input);
    LIST_ADD(pool->memory, pool->harmless, traits_shared(pool->memory, &found, &found));
    if (last + 1 == input->count) {
        seed_next_step(pool, &copy, sent[last]);
    }
    return shelve(pool, copy);
}
