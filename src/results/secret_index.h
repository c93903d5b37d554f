// Private to src/results: finds known secrets in bytes, in one pass.
//
// Every run of eight bytes of a secret, and of its Base64 spellings, is a key of one table. Text
// is read twice side by side, as it is and with its escapes undone, and a window of eight bytes
// slides over each reading.
#ifndef RESULTS_SECRET_INDEX_H
#define RESULTS_SECRET_INDEX_H

#include "base/table.h"

constexpr int SECRET_RUN = 8;
constexpr int SECRET_SHORTEST = 3;

typedef struct {
    const char *variable;
    bool derived; // the name is ours, not the user's
    size_t len;
} secret;

// Zero is empty.
typedef struct {
    table runs;
    uint8_t *filter;        // a bit for each hash of a run, to spare most look-ups
    unsigned short_lengths; // bit n: some secret has only n bytes
    bool has_new_runs;      // a secret has come since the last excuse
} secret_index;

typedef struct {
    size_t start, end;
    const secret *owner; // NULL: nothing was found
} secret_span;

// Private to secret_index.c.
typedef struct {
    bool unescapes;
    size_t at, count;          // bytes read, and bytes they stood for
    uint64_t window;           // the last eight of those
    size_t starts[SECRET_RUN]; // where each began, as a ring
    char pending[4];           // the rest of an unescaped character, last byte first
    size_t pending_len, unit_start;
    secret_span open, ready;
    size_t open_count; // `count` where the open span began
    bool telling;      // the open span is more than ordinary words
} secret_reading;

typedef struct {
    const secret_index *index;
    slice bytes;
    secret_reading readings[2];
    size_t reported; // where the last span ended
} secret_search;

void secret_index_add(secret_index *index, arena *memory, const secret *owner, slice value);
// Runs that occur in `text` no longer count alone, only next to others or as a whole secret.
void secret_index_excuse(secret_index *index, slice text);

secret_search secret_search_start(const secret_index *index, slice bytes);
// The spans come in order and do not overlap.
secret_span secret_search_next(secret_search *search);

#endif
