#include "campaign/traits.h"

#include "base/random.h"

#include <stdlib.h>

constexpr int DEEPEST = 8;
constexpr int CHILDREN_READ = 24;
constexpr int TEXT_READ = 256;

// Those from EMPTY on are unusual wherever they stand.
// clang-format off
typedef enum {
    TYPE, EXACT, ABSENT, PLACE, SEVERITY, FLAW, HEADER, BORROWED, LENGTH,
    EMPTY, SIZABLE, LONG, LONGER, HUGE_TEXT, NUL, CONTROL, NOT_ASCII, ASTRAL, SURROGATE, QUOTE,
    ZERO, NEGATIVE, FRACTION, PAST_32_BITS, PAST_53_BITS, INFINITE, DEEP, WIDE, KINDS
} kind;
// clang-format on
#define IF(condition, which) ((condition) ? 1U << (which) : 0U)

typedef struct {
    arena *memory;
    traits found;
    const listed *declaring; // if set: only the members that it names, and no exact values
} collector;

uint64_t hash_mix(uint64_t hash, uint64_t more) {
    return rng_next(&(rng){hash * 31 + more});
}

static void add(collector *c, uint64_t path, kind which, uint64_t detail) {
    LIST_ADD(c->memory, c->found, hash_mix(path * KINDS + which, detail));
}

static unsigned size_kinds(size_t len) {
    return IF(len == 0, EMPTY) | IF(len > 60, SIZABLE) | IF(len > 250, LONG) |
           IF(len > 4000, LONGER) | IF(len > 60000, HUGE_TEXT);
}

static unsigned text_kinds(const char *text) {
    size_t len = slice_of(text).len;
    unsigned kinds = size_kinds(len);
    for (size_t i = 0; text && i < len && i < TEXT_READ; i++) {
        unsigned char byte = (unsigned char)text[i];
        kinds |= IF(byte == 0xC0, NUL) | IF(byte < 0x20, CONTROL) | IF(byte > 0xC0, NOT_ASCII) |
                 IF(byte >= 0xF0, ASTRAL) | IF(byte == 0xED, SURROGATE) |
                 IF(byte == '"' || byte == '\\', QUOTE);
    }
    return kinds;
}

static unsigned number_kinds(double number) {
    return IF(number == 0, ZERO) | IF(number < 0, NEGATIVE) |
           IF(number != floor(number), FRACTION) | IF(fabs(number) > INT32_MAX, PAST_32_BITS) |
           IF(fabs(number) > JSON_MAX_SAFE_INTEGER, PAST_53_BITS) | IF(isinf(number), INFINITE);
}

static void add_kinds(collector *c, uint64_t path, unsigned kinds) {
    for (kind which = EMPTY; kinds >> which; which++) {
        if (kinds & 1U << which) {
            add(c, path, which, 0);
            if (!c->declaring) {
                add(c, 0, which, 0);
            }
        }
    }
}

static bool is_wanted(const collector *c, const cJSON *member) {
    return !c->declaring || !member->string ||
           slice_contains(c->declaring->text, arena_format(c->memory, "\"%s\"", member->string));
}

static void add_value(collector *c, uint64_t path, const cJSON *value, size_t depth) {
    size_t count = 0;
    uint64_t names = 0;
    JSON_EACH (child, depth < DEEPEST ? value : NULL) {
        if (++count > CHILDREN_READ) {
            break;
        }
        uint64_t name = slice_hash(slice_of(child->string));
        names += name;
        if (is_wanted(c, child)) {
            add_value(c, hash_mix(path, name), child, depth + 1);
        }
    }
    add(c, path, TYPE, (uint64_t)value->type);
    if (!c->declaring && !id_is_plain(value)) {
        add(c, path, EXACT, value->valuestring ? slice_hash(slice_of(value->valuestring)) : names);
    }
    add_kinds(c, path,
              cJSON_IsString(value) ? text_kinds(value->valuestring)
              : cJSON_IsNumber(value)
                  ? number_kinds(value->valuedouble)
                  : IF(cJSON_IsArray(value) && !count, EMPTY) | IF(depth == DEEPEST, DEEP) |
                        IF(count > CHILDREN_READ, WIDE));
}

static const cJSON *arguments_of(const move *one) {
    return json_get(json_get(one->body, "params"), "arguments");
}

traits traits_of_arguments(arena *memory, const session *era, const move *one) {
    collector c = {.memory = memory, .declaring = move_target(era, one)};
    if (c.declaring && arguments_of(one)) {
        add_value(&c, 1, arguments_of(one), DEEPEST - 2);
    }
    return c.found;
}

static void add_absence(collector *c, const cJSON *parent, const char *name) {
    if (name && !json_get(parent, name)) {
        add(c, slice_hash(slice_of(name)), ABSENT, 0);
    }
}

static void add_body(collector *c, const cJSON *body) {
    static const char *const envelope[] = {"jsonrpc", "id", "method", "params"};
    const cJSON *params = json_get(body, "params");
    add_value(c, 1, body, 0);
    for (size_t i = 0; i < COUNT(envelope); i++) {
        add_absence(c, body, envelope[i]);
    }
    add_absence(c, params, request_name_member(json_get_text(body, "method")));
    add_absence(c, params, "arguments");
    add_absence(c, params, "_meta");
}

static void add_raw(collector *c, slice raw) {
    json_document read = json_parse(c->memory, raw);
    add_kinds(c, 2, size_kinds(raw.len));
    add(c, 0, FLAW, read.value ? JSON_FLAW_COUNT : JSON_FLAW_COUNT + 1);
    for (json_flaw flaw = 0; flaw < JSON_FLAW_COUNT; flaw++) {
        if (json_flawed(&read, flaw)) {
            add(c, 0, FLAW, flaw);
        }
    }
    if (read.value) {
        add_body(c, read.value);
    }
}

static void add_move(collector *c, const session *era, const move *one) {
    add(c, 0, PLACE, slice_hash(slice_of(move_place(era, one))));
    add(c, 0, SEVERITY, one->standing != STANDING_VALID);
    if (one->kind == MOVE_MESSAGE) {
        one->body ? add_body(c, one->body) : add_raw(c, one->raw);
    }
    listed *tool = move_tool(era, one);
    const cJSON *schema = tool ? json_get(survey_entry(era->survey, tool), "inputSchema") : NULL;
    JSON_EACH (name, json_get(schema, "required")) {
        add_absence(c, arguments_of(one), json_text(name));
    }
    for (size_t i = 0; i < one->headers.count; i++) {
        const header *field = &one->headers.items[i];
        uint64_t name = slice_hash(slice_of(field->name));
        add(c, name, HEADER, field->value != NULL);
        add(c, name, EXACT, slice_hash(slice_of(field->value)));
        add_kinds(c, name, field->value ? text_kinds(field->value) : 0);
    }
    for (size_t i = 0; i < one->borrowings.count; i++) {
        add(c, slice_hash(slice_of(one->borrowings.items[i].into)), BORROWED, 0);
    }
    if (one->pieces) {
        add(c, 1, FLAW, 0);
    }
}

static int ascending(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

traits traits_of(arena *memory, const session *era, const script *moves) {
    collector c = {.memory = memory};
    for (size_t i = 0; i < moves->count; i++) {
        add_move(&c, era, &moves->items[i]);
        add(&c, 0, LENGTH, i); // so a sequence is not within a shorter one
    }
    size_t count = 0;
    if (c.found.count) {
        qsort(c.found.items, c.found.count, sizeof(uint64_t), ascending);
    }
    for (size_t i = 0; i < c.found.count; i++) {
        if (count == 0 || c.found.items[count - 1] != c.found.items[i]) {
            c.found.items[count++] = c.found.items[i];
        }
    }
    c.found.count = count;
    return c.found;
}

static bool has_trait(const traits *set, uint64_t trait) {
    return set->count && bsearch(&trait, set->items, set->count, sizeof trait, ascending);
}

bool traits_within(const traits *part, const traits *whole) {
    for (size_t i = 0; i < part->count; i++) {
        if (!has_trait(whole, part->items[i])) {
            return false;
        }
    }
    return true;
}

traits traits_shared(arena *memory, const traits *a, const traits *b) {
    traits shared = {0};
    for (size_t i = 0; i < a->count; i++) {
        if (has_trait(b, a->items[i])) {
            LIST_ADD(memory, shared, a->items[i]);
        }
    }
    return shared;
}
