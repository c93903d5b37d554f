#include "campaign/corpus.h"

#include <ctype.h>

constexpr int DEEPEST = 4;
constexpr int MEMBERS_READ = 12;
constexpr int TEXT_READ = 160;
constexpr int WORDS_READ = 10;
constexpr int ECHO_SEARCHED = 2048;

static bool in_word(char byte) {
    return isalnum((unsigned char)byte) || byte == '_';
}

slice next_word(slice *rest) {
    size_t start = 0;
    while (start < rest->len && !in_word(rest->data[start])) {
        start++;
    }
    size_t end = start;
    while (end < rest->len && in_word(rest->data[end])) {
        end++;
    }
    slice word = slice_part(*rest, start, end - start);
    *rest = slice_from(*rest, end);
    return word;
}

bool word_is_lasting(slice word) {
    constexpr int SHORTEST = 3;
    constexpr int LONGEST = 20;
    bool letters = word.len >= SHORTEST && word.len <= LONGEST;
    for (size_t i = 0; letters && i < word.len; i++) {
        letters = !isdigit((unsigned char)word.data[i]);
    }
    return letters;
}

static uint64_t gist(const char *text, slice sent) {
    uint64_t hash = 0;
    slice rest = slice_part(slice_of(text), 0, TEXT_READ);
    for (size_t count = 0; rest.len && count < WORDS_READ; count++) {
        slice word = next_word(&rest);
        bool own = word_is_lasting(word) && slice_find(sent, word) == SIZE_MAX;
        hash = own ? hash_mix(hash, slice_hash(word)) : hash;
    }
    return hash;
}

static uint64_t shape(const cJSON *value, size_t depth) {
    uint64_t hash = value ? (uint64_t)value->type : 0;
    size_t count = 0;
    JSON_EACH (child, depth < DEEPEST ? value : NULL) {
        // An array is its first item, and whether more follow.
        if (++count > (child->string ? MEMBERS_READ : 1)) {
            return hash + 1;
        }
        if (!text_is(child->string, "_meta")) {
            hash += hash_mix(slice_hash(slice_of(child->string)), shape(child, depth + 1));
        }
    }
    return hash;
}

const char *behaviour_text(const exchange *x) {
    return x->error ? json_get_text(x->error, "message")
                    : json_get_text(json_first(json_get(x->result, "content")), "text");
}

uint64_t behaviour_of(const exchange *x) {
    uint64_t hash = hash_mix((uint64_t)x->status, (uint64_t)x->code);
    hash = hash_mix(hash, shape(x->error ? x->error : x->result, 0));
    hash = hash_mix(hash, gist(behaviour_text(x), slice_part(x->bytes, 0, ECHO_SEARCHED)));
    return hash_mix(hash, x->notifications.count > 0);
}
