#include "base/embedded.h"
#include "judge/shape.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

extern const embedded_file embedded_shapes[];

constexpr int INDENT = 2;
constexpr int DEEPEST = 8;

typedef struct {
    arena *memory;
    table *shapes;
    const char *error;
} parser;

static const struct {
    const char *name, *in_words;
} plain_types[] = {
    [TYPE_ANY] = {"any", "present"},
    [TYPE_STRING] = {"string", "a string"},
    [TYPE_INTEGER] = {"integer", "an integer"},
    [TYPE_NUMBER] = {"number", "a number"},
    [TYPE_BOOLEAN] = {"boolean", "a boolean"},
    [TYPE_OBJECT] = {"object", "an object"},
};

static void refuse(parser *in, const char *cause, slice word) {
    in->error = arena_format(in->memory, "%s \"%.*s\"", cause, SLICE_ARG(word));
}

static bool strip_prefix(slice *word, const char *prefix) {
    bool found = slice_starts(*word, prefix);
    *word = slice_from(*word, found ? slice_of(prefix).len : 0);
    return found;
}

static bool strip_suffix(slice *word, const char *suffix) {
    bool found = slice_ends(*word, suffix);
    word->len -= found ? slice_of(suffix).len : 0;
    return found;
}

static shape *parse_type(parser *in, slice word);

// Fills in one alternative, and returns it in words.
static const char *parse_alternative(parser *in, slice word, shape_type *type) {
    bool array = strip_suffix(&word, "[]");
    if (array || strip_suffix(&word, "{}")) {
        const shape *item = parse_type(in, word);
        type->kind = array ? TYPE_ARRAY : TYPE_MAP;
        // An item answers to the rule of its definition even for its kind.
        type->inner = item->type->kind == TYPE_NAMED ? item->type->inner : item;
        return array ? "an array" : "an object";
    }
    if (strip_prefix(&word, "'") && strip_suffix(&word, "'")) {
        type->kind = TYPE_WORD;
        type->text = arena_text(in->memory, word);
        return arena_format(in->memory, "\"%s\"", type->text);
    }
    if (strip_prefix(&word, "by:")) {
        type->kind = TYPE_TAGGED;
        type->tag_optional = strip_suffix(&word, "?");
        type->text = arena_text(in->memory, word);
        return "an object";
    }
    for (unsigned kind = 0; kind < COUNT(plain_types); kind++) {
        if (slice_is(word, plain_types[kind].name)) {
            type->kind = kind;
            return plain_types[kind].in_words;
        }
    }
    type->inner = table_get(in->shapes, word);
    if (!type->inner) {
        refuse(in, "unknown type", word);
        return "";
    }
    type->kind = TYPE_NAMED;
    return type->inner->expected;
}

static shape *parse_type(parser *in, slice word) {
    shape *line = ARENA_NEW(in->memory, shape);
    shape_type *type = ARENA_NEW(in->memory, shape_type);
    line->until = REVISION_MODERN;
    line->type = type;
    line->expected = parse_alternative(in, slice_next(&word, '|'), type);
    if (word.len) {
        const shape *rest = parse_type(in, word);
        type->other = rest->type;
        line->expected = arena_format(in->memory, "%s%s%s", line->expected,
                                      rest->type->other ? ", " : " or ", rest->expected);
    }
    return line;
}

static revision parse_revision(parser *in, slice word) {
    revision found = revision_parse(word);
    if (found == REVISION_COUNT) {
        refuse(in, "unknown revision", word);
    }
    return found;
}

static void parse_modifier(parser *in, slice word, shape *line) {
    if (strip_prefix(&word, "@")) {
        line->rule = arena_text(in->memory, word);
    } else if (strip_prefix(&word, "!")) {
        slice name = slice_next(&word, '@');
        shape_step step = {check_named(name), word.len ? arena_text(in->memory, word) : NULL};
        if (!step.run) {
            refuse(in, "unknown check", name);
        }
        LIST_ADD(in->memory, line->checks, step);
    } else if (strip_prefix(&word, "since=")) {
        line->since = parse_revision(in, word);
    } else if (strip_prefix(&word, "until=")) {
        line->until = parse_revision(in, word);
    } else if (strip_prefix(&word, "unless=")) {
        LIST_ADD(in->memory, line->unless, arena_text(in->memory, word));
    } else if (slice_is(word, "doubtful")) {
        line->doubtful = true;
    } else {
        refuse(in, "unknown modifier", word);
    }
}

// NULL if that is the name itself.
static const char *in_snake_case(arena *memory, slice name) {
    char *spelt = arena_alloc(memory, 2 * name.len + 1);
    size_t len = 0;
    for (size_t i = 0; i < name.len; i++) {
        if (isupper((unsigned char)name.data[i])) {
            spelt[len++] = '_';
        }
        spelt[len++] = (char)tolower((unsigned char)name.data[i]);
    }
    return len > name.len ? spelt : NULL;
}

static shape *parse_line(parser *in, slice text) {
    slice name = slice_word(&text);
    shape *line = parse_type(in, slice_word(&text));
    line->optional = strip_suffix(&name, "?");
    line->name = slice_is(name, "...") ? NULL : arena_text(in->memory, name);
    line->snake_name = line->optional ? in_snake_case(in->memory, name) : NULL;
    while (text.len) {
        parse_modifier(in, slice_word(&text), line);
    }
    return line;
}

const char *shapes_parse(arena *memory, slice text, table *shapes) {
    parser in = {memory, shapes, NULL};
    shape *open[DEEPEST] = {0};
    size_t open_count = 0;
    for (size_t number = 1; text.len; number++) {
        slice raw = slice_next(&text, '\n');
        slice words = slice_trim(raw);
        if (!words.len || slice_starts(words, "#")) {
            continue;
        }
        size_t indent = (size_t)(words.data - raw.data);
        size_t depth = indent / INDENT;
        shape *line = parse_line(&in, words);
        if (indent % INDENT || depth > open_count || depth >= DEEPEST) {
            refuse(&in, "wrong indentation of", words);
        } else if (depth) {
            LIST_ADD(memory, open[depth - 1]->children, line);
        } else if (table_put(shapes, memory, slice_of(line->name), line)) {
            refuse(&in, "second definition of", slice_of(line->name));
        }
        if (in.error) {
            return arena_format(memory, "line %zu: %s", number, in.error);
        }
        open[depth] = line;
        open_count = depth + 1;
    }
    return NULL;
}

const shape *shape_named(const char *name) {
    // Written once, and kept for the life of the process.
    static arena *memory;
    static table shapes;
    if (!memory) {
        memory = arena_new();
        for (const embedded_file *file = embedded_shapes; file->name; file++) {
            const char *error = shapes_parse(memory, file->bytes, &shapes);
            if (error) {
                fprintf(stderr, "mcpassay: %s, %s\n", file->name, error);
                abort();
            }
        }
    }
    return table_get(&shapes, slice_of(name));
}
