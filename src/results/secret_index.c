#include "results/secret_index.h"

#include "codec/base64.h"
#include "codec/utf8.h"

#include <ctype.h>
#include <string.h>

constexpr int FILTER_BITS = 18;
constexpr int DEEPEST_ESCAPE = 8;
constexpr int SHORTEST_ANYWHERE = 6;
constexpr int SHORTEST_STUMP = 4;

typedef struct {
    uint64_t key;
    const secret *owner;
    bool ordinary;   // occurs in ordinary text
    bool whole_word; // so short that it counts only between non-letters
    bool stump;      // the start of a longer secret, which counts only where a word ends
} run;

// Letter case, Base64's two alphabets and a form's `+` for a space make no difference.
static uint64_t slide(uint64_t window, char byte) {
    unsigned char c = (unsigned char)byte;
    unsigned folded = c >= 'A' && c <= 'Z'   ? c + 32U
                      : c == '+' || c == ' ' ? '-'
                      : c == '/'             ? '_'
                                             : c;
    return window << 8U | folded;
}

static size_t filter_bit(uint64_t key) {
    return (size_t)(key * 0x9E3779B97F4A7C15U >> (64U - FILTER_BITS));
}

static run *find_run(const secret_index *index, uint64_t key) {
    size_t bit = filter_bit(key);
    return index->filter[bit / 8] >> (bit % 8) & 1
               ? table_get(&index->runs, (slice){(const char *)&key, sizeof key})
               : NULL;
}

static void add_run(secret_index *index, arena *memory, run added) {
    if (!find_run(index, added.key)) {
        run *kept = ARENA_NEW(memory, run);
        *kept = added;
        table_put(&index->runs, memory, (slice){(const char *)&kept->key, sizeof kept->key}, kept);
        size_t bit = filter_bit(added.key);
        index->filter[bit / 8] |= (uint8_t)(1U << (bit % 8));
    }
}

// The key of fewer than eight bytes that count only before "...".
static uint64_t cut_key(uint64_t window, size_t len) {
    return (window & ((UINT64_C(1) << 8 * len) - 1)) | UINT64_C(0xFF) << 56U;
}

static void add_spelling(secret_index *index, arena *memory, const secret *owner, slice text) {
    uint64_t key = 0;
    size_t lower = 0;
    size_t digits = 0;
    for (size_t i = 0; i < text.len; i++) {
        key = slide(key, text.data[i]);
        lower += islower((unsigned char)text.data[i]) != 0;
        digits += isdigit((unsigned char)text.data[i]) != 0;
        if (i + 1 >= SECRET_RUN) {
            add_run(index, memory, (run){.key = key, .owner = owner});
        } else if (i + 1 < text.len &&
                   (i + 1 >= SHORTEST_STUMP || !isalnum((unsigned char)text.data[i + 1]))) {
            // All that our own cuts can leave (base/format.h), and most of what a server's do.
            add_run(index, memory, (run){.key = cut_key(key, i + 1), .owner = owner});
        }
    }
    if (text.len >= SECRET_SHORTEST && text.len < SECRET_RUN) {
        bool wordlike = text.len < SHORTEST_ANYWHERE || lower == text.len || digits == text.len;
        add_run(index, memory, (run){.key = key, .owner = owner, .whole_word = wordlike});
        index->short_lengths |= 1U << text.len;
    }
}

// What is left where a message cuts the server's text within the first run of a secret. A start
// that could be a word or a number is not taken for one.
static void add_stumps(secret_index *index, arena *memory, const secret *owner, slice value) {
    uint64_t key = 0;
    bool lower = false;
    bool letter = false;
    bool digit = false;
    bool inner_capital = false;
    for (size_t len = 1; len < SECRET_RUN && value.len >= SECRET_RUN; len++) {
        int c = (unsigned char)value.data[len - 1];
        key = slide(key, (char)c);
        lower |= islower(c) != 0;
        letter |= isalpha(c) != 0;
        digit |= isdigit(c) != 0;
        inner_capital |= len > 1 && isupper(c);
        if (len >= SHORTEST_STUMP && ((letter && digit) || (lower && inner_capital))) {
            add_run(index, memory, (run){.key = key, .owner = owner, .stump = true});
            index->short_lengths |= 1U << len;
        }
    }
}

// Inside a longer Base64 text a value starts at one of three alignments. Only the digits that
// its neighbours have no part in are certain.
static void add_base64(secret_index *index, arena *memory, const secret *owner, slice value) {
    for (size_t lead = 0; lead < 3; lead++) {
        buffer shifted = {0};
        buffer digits = {0};
        buffer_add(&shifted, (slice){"\0\0", lead});
        buffer_add(&shifted, value);
        base64_encode(&digits, buffer_slice(&shifted));
        slice certain = slice_part(buffer_slice(&digits), 0, shifted.len * 8 / 6);
        certain = slice_from(certain, (lead * 8 + 5) / 6);
        if (certain.len >= SHORTEST_ANYWHERE) {
            add_spelling(index, memory, owner, certain);
        }
        if (!lead) {
            add_spelling(index, memory, owner, buffer_slice(&digits));
        }
        buffer_free(&shifted);
        buffer_free(&digits);
    }
}

// Reads a percent escape, however often its own `%` was escaped again.
static char read_percent(secret_reading *reading, slice bytes) {
    long value = '%';
    for (int depth = 0; depth < DEEPEST_ESCAPE && value == '%'; depth++) {
        long next = slice_hex(slice_from(bytes, reading->at), 2);
        if (next < 0) {
            break;
        }
        value = next;
        reading->at += 2;
    }
    return (char)value;
}

static void skip_backslashes(secret_reading *reading, slice bytes) {
    for (int i = 0; i < DEEPEST_ESCAPE && slice_starts(slice_from(bytes, reading->at), "\\"); i++) {
        reading->at++;
    }
}

// The code of the uXXXX that follows some backslashes, or -1.
static long read_code_unit(secret_reading *reading, slice bytes) {
    skip_backslashes(reading, bytes);
    bool named = slice_starts(slice_from(bytes, reading->at), "u");
    long code = named ? slice_hex(slice_from(bytes, reading->at + 1), 4) : -1;
    reading->at += code < 0 ? 0 : 5;
    return code;
}

// Reads a JSON escape. Backslashes count as one, so that JSON inside JSON reads the same.
static char read_backslash(secret_reading *reading, slice bytes) {
    static const char letters[] = "\"/bfnrt";
    static const char meanings[] = "\"/\b\f\n\r\t";
    long code = read_code_unit(reading, bytes);
    if (code < 0) {
        const char *letter = reading->at < bytes.len
                                 ? memchr(letters, bytes.data[reading->at], sizeof letters - 1)
                                 : NULL;
        reading->at += letter != NULL;
        return (char)(letter ? meanings[letter - letters] : '\\');
    }
    if (code >> 10 == 0xD800 >> 10 && slice_starts(slice_from(bytes, reading->at), "\\")) {
        code = 0x10000 + ((code & 0x3FF) << 10) + (read_code_unit(reading, bytes) & 0x3FF);
    }
    char encoded[4];
    for (size_t len = utf8_encode((uint32_t)code, encoded); len > 1; len--) {
        reading->pending[reading->pending_len++] = encoded[len - 1];
    }
    return encoded[0];
}

static bool has_more(const secret_reading *reading, slice bytes) {
    return reading->at < bytes.len || reading->pending_len;
}

static char read_byte(secret_reading *reading, slice bytes) {
    if (reading->pending_len) {
        return reading->pending[--reading->pending_len];
    }
    reading->unit_start = reading->at;
    char byte = bytes.data[reading->at++];
    if (reading->unescapes && byte == '%') {
        byte = read_percent(reading, bytes);
    }
    if (reading->unescapes && byte == '\\') {
        return read_backslash(reading, bytes);
    }
    return byte;
}

void secret_index_add(secret_index *index, arena *memory, const secret *owner, slice value) {
    if (!index->filter) {
        index->filter = arena_alloc(memory, (1U << FILTER_BITS) / 8);
    }
    index->has_new_runs = true;
    // A value may hold escapes of its own, or what reads like them.
    buffer unescaped = {0};
    for (secret_reading reading = {.unescapes = true}; has_more(&reading, value);) {
        buffer_byte(&unescaped, read_byte(&reading, value));
    }
    slice spellings[] = {value, buffer_slice(&unescaped)};
    for (size_t i = 0; i < (slice_equal(value, spellings[1]) ? 1 : 2); i++) {
        add_spelling(index, memory, owner, spellings[i]);
        add_base64(index, memory, owner, spellings[i]);
    }
    add_stumps(index, memory, owner, value);
    buffer_free(&unescaped);
}

void secret_index_excuse(secret_index *index, slice text) {
    index->has_new_runs = false;
    uint64_t key = 0;
    for (size_t i = 0; i < text.len; i++) {
        key = slide(key, text.data[i]);
        run *found = i + 1 >= SECRET_RUN ? find_run(index, key) : NULL;
        if (found) {
            found->ordinary = true;
        }
    }
}

static const run *run_before_ellipsis(const secret_search *search, const secret_reading *reading,
                                      size_t *len) {
    const run *found = NULL;
    if (slice_starts(slice_from(search->bytes, reading->at), "...")) {
        for (size_t n = SECRET_RUN - 1; !found && n; n--) {
            found =
                reading->count >= n ? find_run(search->index, cut_key(reading->window, n)) : NULL;
            *len = n;
        }
    }
    return found;
}

// The run that ends at the byte just read, and its length.
static const run *run_here(const secret_search *search, const secret_reading *reading,
                           size_t *len) {
    const secret_index *index = search->index;
    const run *found = reading->count >= SECRET_RUN ? find_run(index, reading->window) : NULL;
    *len = SECRET_RUN;
    if (!found && reading->at < search->bytes.len && search->bytes.data[reading->at] == '.') {
        found = run_before_ellipsis(search, reading, len);
    }
    for (size_t n = SECRET_RUN - 1; !found && index->short_lengths && n >= SECRET_SHORTEST; n--) {
        if (index->short_lengths >> n & 1U && reading->count >= n) {
            found = find_run(index, reading->window & ((UINT64_C(1) << 8 * n) - 1));
            *len = n;
        }
        if (found && (((found->whole_word || found->stump) && reading->at < search->bytes.len &&
                       isalnum((unsigned char)search->bytes.data[reading->at])) ||
                      (found->whole_word && isalnum((unsigned char)(reading->window >> 8 * n))))) {
            found = NULL;
        }
    }
    return found;
}

static void close_span(secret_reading *reading) {
    if (reading->telling) {
        reading->ready = reading->open;
    }
    reading->open.owner = NULL;
    reading->telling = false;
}

// Reads on until a span is ready or the bytes end.
static void advance(const secret_search *search, secret_reading *reading) {
    while (!reading->ready.owner && has_more(reading, search->bytes)) {
        reading->window = slide(reading->window, read_byte(reading, search->bytes));
        reading->starts[reading->count++ % SECRET_RUN] = reading->unit_start;
        size_t len = 0;
        const run *found = run_here(search, reading, &len);
        if (!found) {
            continue;
        }
        size_t start = reading->starts[(reading->count - len) % SECRET_RUN];
        if (!reading->open.owner || start >= reading->open.end) {
            close_span(reading);
            reading->open.start = start;
            reading->open_count = reading->count - len;
        } else if (start < reading->open.start) {
            reading->open.start = start;
        }
        reading->open.end = reading->at;
        reading->open.owner = found->owner;
        reading->telling |=
            !found->ordinary || reading->count - reading->open_count >= found->owner->len;
    }
    if (!reading->ready.owner) {
        close_span(reading);
    }
}

secret_search secret_search_start(const secret_index *index, slice bytes) {
    secret_search search = {.index = index, .bytes = index->filter ? bytes : (slice){0}};
    search.readings[1].unescapes = true;
    if (!slice_contains(search.bytes, "\\") && !slice_contains(search.bytes, "%")) {
        search.readings[1].at = bytes.len; // it would read the same
    }
    return search;
}

secret_span secret_search_next(secret_search *search) {
    for (secret_span span = {0};;) {
        advance(search, &search->readings[0]);
        advance(search, &search->readings[1]);
        secret_span *plain = &search->readings[0].ready;
        secret_span *unescaped = &search->readings[1].ready;
        bool plain_first = plain->owner && (!unescaped->owner || plain->start <= unescaped->start);
        secret_span *next = plain_first ? plain : unescaped;
        if (!next->owner || (span.owner && next->start >= span.end)) {
            // A long run can reach back over a short secret that was reported already.
            span.start = span.start > search->reported ? span.start : search->reported;
            search->reported = span.end;
            return span;
        }
        if (!span.owner) {
            span = *next;
        }
        span.start = next->start < span.start ? next->start : span.start;
        span.end = next->end > span.end ? next->end : span.end;
        next->owner = NULL;
    }
}
