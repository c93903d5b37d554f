// The inputs that mutation starts from, for one era: seeds, and what has reached new behaviour.
#ifndef CAMPAIGN_CORPUS_H
#define CAMPAIGN_CORPUS_H

#include "base/random.h"
#include "campaign/traits.h"

typedef struct {
    script moves;
    standing standing;
} entry;
typedef LIST(const entry *) entry_list;

// The entries that end at one place.
typedef struct {
    entry_list entries[2]; // valid ones, and others
    size_t kept[2];
} shelf;

typedef struct {
    arena *memory;
    session *era;
    entry_list untried[STANDINGS]; // seeds, each played once as it is
    size_t tried[STANDINGS];
    entry_list calls; // valid requests for what the server lists, as often as they have arguments
    LIST(shelf *) shelves;
    table by_place, features, known_words;
    text_list words;
    LIST(traits) harmless; // of inputs that did no harm
    size_t kept[2];
} corpus;

corpus *corpus_new(arena *memory, session *era);
// `moves` must be in the corpus's memory. Returns NULL for one that is empty or too long.
const entry *corpus_seed(corpus *pool, script moves);
// A word for values and names, if it is new, plain and inert.
void corpus_add_word(corpus *pool, slice word);
// An entry to mutate; a valid one if `valid`.
const entry *corpus_pick(const corpus *pool, rng *dice, bool valid);
// The last message of a valid entry for the same place as `one`, or NULL.
const move *corpus_neighbour(const corpus *pool, rng *dice, const move *one);
// Keeps `input` if its exchanges, one for each move or NULL, show something new. Returns the entry.
const entry *corpus_learn(corpus *pool, arena *scratch, const script *input, exchange *const *sent);

// seeds.c: requests for everything that the server lists; the cases that apply to it.
void corpus_sow(corpus *pool, const cJSON *config, rng *dice);
void corpus_sow_cases(corpus *pool, const cJSON *config, const case_list *cases);

// behaviour.c: a hash of the shape of what came back, without what it echoes.
uint64_t behaviour_of(const exchange *x);
// The error message, or the first text of a tool's result; NULL for none.
const char *behaviour_text(const exchange *x);
// Takes the next run of letters, digits and underscores off `rest`; empty at its end.
slice next_word(slice *rest);
// Whether it is a word of a language, and no number, time or id.
bool word_is_lasting(slice word);

#endif
