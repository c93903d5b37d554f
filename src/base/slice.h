// Bytes with a length. A slice owns nothing and need not end in NUL.
#ifndef BASE_SLICE_H
#define BASE_SLICE_H

#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) [[gnu::format(printf, text, first)]]
// For "%.*s".
#define SLICE_ARG(s) (int)(s).len, (s).data ? (s).data : ""

typedef struct {
    const char *data;
    size_t len;
} slice;

// NULL gives the empty slice.
slice slice_of(const char *text);
// At most `len` bytes from `start`; both are clamped.
slice slice_part(slice s, size_t start, size_t len);
slice slice_from(slice s, size_t start);
// Without leading and trailing spaces, tabs, CRs and LFs.
slice slice_trim(slice s);
slice slice_without_bom(slice s);

bool slice_equal(slice a, slice b);
bool slice_is(slice s, const char *text);
bool slice_is_nocase(slice s, const char *text);
// Whether `word` is one of the space-separated `words`, in any letter case.
bool slice_among_nocase(slice word, const char *words);
bool slice_starts(slice s, const char *prefix);
bool slice_ends(slice s, const char *suffix);
// The offset of `needle`, or SIZE_MAX.
size_t slice_find(slice s, slice needle);
bool slice_contains(slice s, const char *needle);

// Takes the bytes before the next `separator` (or all of them) off the front of `rest`.
slice slice_next(slice *rest, char separator);
// Takes the next run of non-blank bytes off `rest`, and the blanks around it.
slice slice_word(slice *rest);
// The value of the first `digits` (at most 7) bytes as hex digits; -1 unless they all are.
// Reads no further than the first that is not.
long slice_hex(slice s, size_t digits);
uint64_t slice_hash(slice s);

// strcmp and strncmp for texts that may be NULL, which equals nothing.
bool text_is(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
// Whether `word` is one of the space-separated `words`.
bool text_among(const char *word, const char *words);
// Which of them it is, from 1; 0 for none.
size_t text_rank(const char *word, const char *words);

#endif
