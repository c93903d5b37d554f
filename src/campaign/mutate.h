// New inputs from old ones. The result depends only on the dice and the corpus.
#ifndef CAMPAIGN_MUTATE_H
#define CAMPAIGN_MUTATE_H

#include "campaign/corpus.h"
#include "campaign/values.h"

// A judged script in `memory` whose standing is at most `worst`.
script mutate(const corpus *pool, arena *memory, rng *dice, standing worst);

// Valid requests before and after the DELETE of a legacy HTTP session; judged.
script mutate_ending(const corpus *pool, arena *memory, rng *dice);

// The rest is for the mutators, a file for each layer.

typedef struct {
    value_source values;
    const corpus *pool;
    const session *era;
    arena *memory;
    rng *dice;
    bool valid; // only valid input is wanted
} mutator;

typedef LIST(cJSON *) node_list;
// The objects, or else the strings, at and below `root`; a few dozen at most.
node_list nodes_below(arena *memory, cJSON *root, bool strings);

// These take a move with a body.
void mutate_tree(const mutator *m, cJSON *root);
void mutate_params(const mutator *m, move *one);
void mutate_arguments(const mutator *m, move *one);
void mutate_envelope(const mutator *m, move *one);
void mutate_meta(const mutator *m, move *one);
// Makes two parts of the message the same: a value and another value, or a member's name.
void mutate_echo(const mutator *m, move *one);
// Turns the body into raw bytes.
void mutate_bytes(const mutator *m, move *one);
void mutate_headers(const mutator *m, move *one);
void mutate_sequence(const mutator *m, script *moves);

// The length of the string literal, the word or the single byte at the front of `rest`.
size_t token_length(slice rest);

#endif
