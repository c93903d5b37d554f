// What is remarkable about a script, as a set of hashes. Inputs that share the traits of a known
// crash are not sent again, so that a shallow bug does not starve the search.
#ifndef CAMPAIGN_TRAITS_H
#define CAMPAIGN_TRAITS_H

#include "campaign/script.h"

typedef LIST(uint64_t) traits;

uint64_t hash_mix(uint64_t hash, uint64_t more);
// The kinds of value that each declared argument of the move holds.
traits traits_of_arguments(arena *memory, const session *era, const move *one);
// Sorted, without repeats.
traits traits_of(arena *memory, const session *era, const script *moves);
bool traits_within(const traits *part, const traits *whole);
traits traits_shared(arena *memory, const traits *a, const traits *b);

#endif
