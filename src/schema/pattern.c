#include "schema/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

constexpr int HEAP_LIMIT_KB = 64 * 1024;
constexpr int BYTES_PER_STEP = 8;

typedef struct {
    pcre2_code *code; // NULL if it does not compile
    int error;
} compiled;

typedef struct matcher {
    document *doc;
    pcre2_compile_context *syntax;
    pcre2_match_context *limits;
    pcre2_match_data *match;
    size_t position;
    LIST(pcre2_code *) codes;
} matcher;

// PCRE2's match limit starts anew at each position of the subject and does not say how much was
// used, so a callout before each item of the pattern does the counting.
static int pay_for_step(pcre2_callout_block *step, void *context) {
    matcher *m = context;
    size_t moved = step->current_position > m->position ? step->current_position - m->position : 0;
    m->position = step->current_position;
    return document_spend(m->doc, 1 + moved / BYTES_PER_STEP) ? 0 : PCRE2_ERROR_CALLOUT;
}

static void *allocate(size_t size, void *) {
    return memory_resize(NULL, size);
}

static void release(void *block, void *) {
    free(block);
}

static matcher *matcher_of(document *doc) {
    if (!doc->matcher) {
        matcher *m = doc->matcher = ARENA_NEW(doc->memory, matcher);
        pcre2_general_context *heap = pcre2_general_context_create(allocate, release, NULL);
        m->doc = doc;
        m->syntax = pcre2_compile_context_create(heap);
        m->limits = pcre2_match_context_create(heap);
        m->match = pcre2_match_data_create(1, heap);
        pcre2_general_context_free(heap);
        pcre2_set_compile_extra_options(m->syntax, PCRE2_EXTRA_ALT_BSUX);
        pcre2_set_callout(m->limits, pay_for_step, m);
        pcre2_set_heap_limit(m->limits, HEAP_LIMIT_KB);
    }
    return doc->matcher;
}

void matcher_free(matcher *m) {
    if (!m) {
        return;
    }
    for (size_t i = 0; i < m->codes.count; i++) {
        pcre2_code_free(m->codes.items[i]);
    }
    pcre2_match_data_free(m->match);
    pcre2_match_context_free(m->limits);
    pcre2_compile_context_free(m->syntax);
}

static const compiled *compile(document *doc, const char *pattern) {
    static const uint32_t options = PCRE2_UTF | PCRE2_ALT_BSUX | PCRE2_DOLLAR_ENDONLY |
                                    PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF |
                                    PCRE2_NEVER_BACKSLASH_C | PCRE2_AUTO_CALLOUT;
    compiled *known = table_get(&doc->patterns, slice_of(pattern));
    if (known) {
        return known;
    }
    known = ARENA_NEW(doc->memory, compiled);
    table_put(&doc->patterns, doc->memory, slice_of(pattern), known);
    buffer source = {0};
    if (pattern_translate(&source, pattern)) {
        matcher *m = matcher_of(doc);
        PCRE2_SIZE error_at = 0;
        known->code = pcre2_compile((PCRE2_SPTR)buffer_slice(&source).data, source.len, options,
                                    &known->error, &error_at, m->syntax);
        LIST_ADD(doc->memory, m->codes, known->code);
    }
    buffer_free(&source);
    return known;
}

bool pattern_compiles(document *doc, const char *pattern) {
    return compile(doc, pattern)->code != NULL;
}

bool pattern_is_malformed(document *doc, const char *pattern) {
    int error = compile(doc, pattern)->error;
    return error == PCRE2_ERROR_END_BACKSLASH || error == PCRE2_ERROR_MISSING_SQUARE_BRACKET ||
           error == PCRE2_ERROR_QUANTIFIER_INVALID ||
           error == PCRE2_ERROR_MISSING_CLOSING_PARENTHESIS ||
           error == PCRE2_ERROR_UNMATCHED_CLOSING_PARENTHESIS;
}

pattern_result pattern_search(document *doc, const char *pattern, const char *text,
                              size_t *offset) {
    const pcre2_code *code = compile(doc, pattern)->code;
    if (!code) {
        return PATTERN_UNREADABLE;
    }
    slice subject = slice_of(text);
    if (!document_spend(doc, 1 + subject.len / BYTES_PER_STEP)) {
        return PATTERN_GAVE_UP;
    }
    arena *copy = slice_contains(subject, "\xC0\x80") ? arena_new() : NULL;
    subject = copy ? json_text_bytes(copy, text) : subject;
    matcher *m = doc->matcher;
    m->position = 0;
    int result = pcre2_match(code, (PCRE2_SPTR)subject.data, subject.len, offset ? *offset : 0, 0,
                             m->match, m->limits);
    arena_free(copy);
    if (result >= 0 && offset) {
        *offset = pcre2_get_ovector_pointer(m->match)[0];
    }
    return result >= 0                     ? PATTERN_MATCHES
           : result == PCRE2_ERROR_NOMATCH ? PATTERN_DIFFERS
                                           : PATTERN_GAVE_UP;
}
