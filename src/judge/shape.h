// The shape language of cases/*.shapes, which docs/shapes.md describes.
#ifndef JUDGE_SHAPE_H
#define JUDGE_SHAPE_H

#include "base/table.h"
#include "judge/checks.h"

#define SNAKE_CASE_RULE "advice.member.snake-case"

typedef struct shape shape;

typedef struct shape_type {
    enum {
        TYPE_ANY,
        TYPE_STRING,
        TYPE_INTEGER,
        TYPE_NUMBER,
        TYPE_BOOLEAN,
        TYPE_OBJECT,
        TYPE_WORD,
        TYPE_ARRAY,
        TYPE_MAP,
        TYPE_TAGGED,
        TYPE_NAMED,
    } kind;
    const char *text;               // the word, or the name of the tag
    bool tag_optional;              // without the tag, the first variant is meant
    const shape *inner;             // the items, or the named shape
    const struct shape_type *other; // the next alternative
} shape_type;

typedef struct {
    shape_check *run;
    const char *rule; // NULL: that of its line
} shape_step;

// One line, with those indented below it.
struct shape {
    const char *name;       // NULL for `...`
    const char *snake_name; // of an optional member that is in camel case
    const shape_type *type;
    const char *expected; // the type in words
    const char *rule;     // NULL: inherited
    revision since, until;
    bool optional, doubtful;
    LIST(const char *) unless;
    LIST(shape_step) checks;
    LIST(const shape *) children; // members, or the variants of a tagged type
};

// Adds the definitions in `text` to `shapes`. Returns NULL, or "line N: cause".
const char *shapes_parse(arena *memory, slice text, table *shapes);
// A definition of the embedded files, which are parsed on the first call.
const shape *shape_named(const char *name);
// The variant that `tag` selects in that revision, or NULL.
const shape *shape_variant(const shape *tagged, const char *tag, revision in);
// Judges `value`, under `rule` wherever no line names another. False if its structure is wrong.
bool shape_judge(hearing *on, const shape *line, const cJSON *value, const char *rule);

#endif
