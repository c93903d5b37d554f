// The WWW-Authenticate header (RFC 9110, section 11). Join repeated headers with commas first.
#ifndef CODEC_CHALLENGE_H
#define CODEC_CHALLENGE_H

#include "base/arena.h"

typedef struct {
    const char *name;  // in lower case
    const char *value; // without quotes and backslashes
} challenge_parameter;

typedef struct {
    const char *scheme;  // as it was spelled
    const char *token68; // NULL when it has none
    LIST(challenge_parameter) parameters;
} challenge;

typedef struct {
    challenge *items;
    size_t count;
    // False for an empty header too. The usual slips (an unquoted URL, a missing or stray comma)
    // still give their parameters.
    bool well_formed;
    const char *repeated; // a parameter that one challenge has twice, or NULL
} challenges;

challenges challenges_parse(arena *memory, slice header);
// The first challenge of a scheme, in any letter case; or NULL.
const challenge *challenges_find(const challenges *all, const char *scheme);
// The first value of a parameter, or NULL. `offer` may be NULL.
const char *challenge_get(const challenge *offer, const char *name);

#endif
