// Texts for a regular expression. Only its structure is read here: which characters a class or an
// escape admits is asked of the matcher, and assertions are left to the caller's verification.
#include "codec/utf8.h"
#include "schema/example.h"
#include "schema/pattern.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

constexpr int DEEPEST_GROUP = 32;
constexpr int ASCII_CHOICES = 62;

static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                               "_-.:/ +,=@#%*!?()[]{}^~\t"
                               "\xC3\xA9\xCE\xB1\xD1\x8F\xD7\x90\xD8\xA7\xE3\x81\x82\xE3\x82\xA2"
                               "\xE4\xB8\xAD\xED\x95\x9C\xF0\x9F\x99\x82";

typedef struct {
    document *doc;
    rng *dice;
    buffer text;
    size_t stretch; // characters still to be added by repeating more than the least
} writer;

static size_t class_length(slice rest) {
    size_t len = 1;
    while (len < rest.len && rest.data[len] != ']') {
        len += rest.data[len] == '\\' ? 2 : 1;
    }
    return len + 1;
}

// Takes one character, escape, class or group off the front.
static slice take_atom(slice *rest) {
    size_t len = 0;
    size_t open = 0;
    do {
        slice at = slice_from(*rest, len);
        size_t size = utf8_decode(at, NULL);
        open += at.data[0] == '(';
        open -= open && at.data[0] == ')';
        len += at.data[0] == '\\'  ? pattern_escape_length(at.data)
               : at.data[0] == '[' ? class_length(at)
               : size              ? size
                                   : 1;
    } while (open && len < rest->len);
    slice atom = slice_part(*rest, 0, len);
    *rest = slice_from(*rest, len);
    return atom;
}

typedef struct {
    size_t least, most;
} repeats;

static repeats take_quantifier(slice *rest) {
    repeats count = {1, 1};
    size_t len = 0;
    if (rest->len && strchr("*+?", rest->data[0])) {
        count = (repeats){rest->data[0] == '+', rest->data[0] == '?' ? 1 : SIZE_MAX};
        len = 1;
    } else if (rest->len > 2 && rest->data[0] == '{' && isdigit((unsigned char)rest->data[1])) {
        char *end = NULL;
        count.least = count.most = strtoul(rest->data + 1, &end, 10);
        if (*end == ',') {
            count.most = isdigit((unsigned char)*++end) ? strtoul(end, &end, 10) : SIZE_MAX;
        }
        if (*end != '}') {
            return (repeats){1, 1};
        }
        len = (size_t)(end + 1 - rest->data);
    }
    *rest = slice_from(*rest, len + (len && slice_starts(slice_from(*rest, len), "?")));
    return count;
}

static bool write_one_of(writer *w, slice atom) {
    const char *pattern = arena_text(w->doc->memory, atom);
    size_t at = w->dice ? rng_below(w->dice, ASCII_CHOICES) : 0;
    // From a random letter or digit on, then from the start; marks only if there is no other way.
    if (pattern_search(w->doc, pattern, alphabet, &at) != PATTERN_MATCHES || at >= ASCII_CHOICES) {
        at = 0;
        if (pattern_search(w->doc, pattern, alphabet, &at) != PATTERN_MATCHES) {
            return false;
        }
    }
    buffer_add(&w->text, (slice){alphabet + at, utf8_decode(slice_of(alphabet + at), NULL)});
    return true;
}

static bool write_alternative(writer *w, slice pattern, size_t depth);

static bool write_group(writer *w, slice group, size_t depth) {
    slice inner = slice_part(group, 1, group.len - 2);
    if (slice_starts(inner, "?=") || slice_starts(inner, "?!") || slice_starts(inner, "?<=") ||
        slice_starts(inner, "?<!")) {
        return true;
    }
    if (slice_starts(inner, "?")) {
        slice_next(&inner, slice_starts(inner, "?<") || slice_starts(inner, "?P<") ? '>' : ':');
    }
    return depth < DEEPEST_GROUP && write_alternative(w, inner, depth + 1);
}

static bool write_atom(writer *w, slice atom, size_t depth) {
    char first = atom.data[0];
    char second = (char)(atom.len > 1 ? atom.data[1] : '\0');
    if (!document_spend(w->doc, atom.len) || w->text.len > LONGEST_EXAMPLE_TEXT) {
        return false;
    }
    if (first == '(') {
        return write_group(w, atom, depth);
    }
    if (first == '^' || first == '$' || (first == '\\' && second && strchr("bBAzZ", second))) {
        return true;
    }
    if (first == '[' || first == '.' || (first == '\\' && isalnum((unsigned char)second))) {
        return write_one_of(w, atom);
    }
    buffer_add(&w->text, slice_from(atom, first == '\\'));
    return true;
}

static bool write_sequence(writer *w, slice rest, size_t depth) {
    while (rest.len) {
        slice atom = take_atom(&rest);
        repeats count = take_quantifier(&rest);
        size_t wanted = count.least + (w->dice ? rng_below(w->dice, 4) : 0);
        for (size_t i = 0; i < count.most && (i < wanted || w->stretch); i++) {
            size_t before = w->text.len;
            size_t stretch = w->stretch;
            if (!write_atom(w, atom, depth)) {
                return false;
            }
            size_t added = w->text.len - before;
            if (i >= count.least) {
                w->stretch = stretch > added ? stretch - added : 0;
            }
            if (!added) {
                break;
            }
        }
    }
    return true;
}

// The first alternative, or with dice any of them alike.
static bool write_alternative(writer *w, slice pattern, size_t depth) {
    slice chosen = pattern;
    const char *start = pattern.data;
    for (size_t seen = 0;;) {
        bool ended = !pattern.len;
        const char *end = pattern.data;
        if (ended || slice_is(take_atom(&pattern), "|")) {
            if (!seen++ || (w->dice && rng_below(w->dice, seen) == 0)) {
                chosen = (slice){start, (size_t)(end - start)};
            }
            start = pattern.data;
        }
        if (ended) {
            return write_sequence(w, chosen, depth);
        }
    }
}

const char *pattern_example(document *doc, const char *pattern, size_t least, rng *dice) {
    writer w = {.doc = doc, .dice = dice};
    least = least ? least : 1;
    bool written = pattern_compiles(doc, pattern) && write_alternative(&w, slice_of(pattern), 0);
    size_t length = utf8_length(buffer_slice(&w.text).data);
    if (written && length < least) {
        w.stretch = least - length;
        buffer_clear(&w.text);
        written = write_alternative(&w, slice_of(pattern), 0);
    }
    // A pattern that is open at its end takes anything there.
    for (; w.stretch && !slice_ends(slice_of(pattern), "$"); w.stretch--) {
        buffer_byte(&w.text, 'a');
    }
    const char *text = buffer_finish(&w.text, doc->memory).data;
    return written ? text : NULL;
}
