// Odd values. All are inert: no shell, SQL or traversal payload, and no real address.
#ifndef CAMPAIGN_VALUES_H
#define CAMPAIGN_VALUES_H

#include "base/random.h"
#include "campaign/script.h"

typedef struct {
    arena *memory;
    rng *dice;
    const text_list *words; // that the server has used
} value_source;

#define PICK(dice, array) ((array)[rng_below(dice, COUNT(array))])
bool one_in(rng *dice, size_t odds);
// An item or a member; NULL when there is none.
cJSON *any_child(rng *dice, const cJSON *parent);

// Inert, but for one closing quote, backslash or line end, after which nothing can follow.
bool text_is_harmless(const char *text);
// Whether it can stand in a case file as part of a pointer.
bool name_is_plain(const char *name);
// The start of the character that holds the byte at `offset`.
size_t character_start(const char *text, size_t offset);
const char *text_repeated(arena *memory, const char *unit, size_t times);
// A URI template with `value` in each variable; NULL if that would choose a host on the network.
const char *template_filled(arena *memory, const char *pattern, const char *value);

const char *odd_text(const value_source *from);
// Any word of the protocol's enumeration that `word` is one of; NULL if it is of none.
const char *word_swapped(const value_source *from, const char *word);
// Something near `text`.
const char *text_changed(const value_source *from, const char *text);
cJSON *odd_number(const value_source *from);
// Of any type.
cJSON *odd_value(const value_source *from);
// Mostly of the type of `value`, and often near it.
cJSON *value_changed(const value_source *from, const cJSON *value);
// Puts `value` in the place of `node`, under the same name.
void value_replace(cJSON *node, const cJSON *value);

#endif
