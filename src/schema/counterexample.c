// Values that break one keyword. Changes are proposed keyword by keyword, outer values first, and
// kept if the whole value then provably does not fit.
#include "codec/utf8.h"
#include "schema/example.h"

#include <string.h>

constexpr int LONGEST_ARRAY = 1000;
constexpr int TRIES_PER_RESULT = 8;

// A part of the valid value, with its schemas.
typedef struct {
    const cJSON *value;
    const char *pointer;
    nodes schemas;
    bool positional; // described by prefixItems
} place;

typedef struct {
    arena *memory;
    document doc;
    const cJSON *valid;
    size_t most, tries;
    schema_counterexamples found;
    LIST(place) places;
    place at;
    nodes parts;
    value_set seen;
} breaker;

static bool wants_more(const breaker *b) {
    return b->found.count < b->most && b->tries / TRIES_PER_RESULT <= b->most;
}

// Puts `change` at the pointer, or with NULL removes what is there.
static bool propose(breaker *b, const char *keyword, const char *pointer, cJSON *change) {
    if (!wants_more(b) || (cJSON_IsString(change) && !is_inert(json_text(change)))) {
        return false;
    }
    b->tries++;
    b->doc.spent = 0;
    cJSON *value = json_copy(b->doc.memory, *pointer ? b->valid : change);
    if ((*pointer && !json_set_at(b->doc.memory, value, pointer, change)) || !value ||
        node_fit(&b->doc, b->doc.root, value) != BREAKS ||
        value_set_add(&b->seen, b->doc.memory, value)) {
        return false;
    }
    LIST_ADD(b->memory, b->found,
             (schema_counterexample){json_copy(b->memory, value),
                                     arena_text(b->memory, slice_of(keyword)),
                                     arena_text(b->memory, slice_of(pointer))});
    return true;
}

static bool replace(breaker *b, const cJSON *rule, cJSON *change) {
    return rule && change &&
           propose(b, b->at.positional ? "prefixItems" : rule->string, b->at.pointer, change);
}

static const char *pointer_to(breaker *b, const char *name) {
    buffer pointer = {0};
    buffer_text(&pointer, b->at.pointer);
    json_pointer_add(&pointer, name);
    return buffer_finish(&pointer, b->doc.memory).data;
}

// The first of the values, given as a template of an array, that breaks the keyword.
static void replace_by_one_of(breaker *b, keyword_id id, const char *values) {
    const cJSON *rule = parts_get(b->parts, id);
    JSON_EACH (value, rule ? json_build(b->doc.memory, values) : NULL) {
        if (!parts_admit(&b->doc, b->at.schemas, value) &&
            replace(b, rule, json_copy(b->doc.memory, value))) {
            return;
        }
    }
}

static void break_number(breaker *b) {
    static const struct {
        keyword_id id;
        double beyond;
    } limits[] = {
        {KW_MINIMUM, -1}, {KW_MAXIMUM, 1}, {KW_EXCLUSIVE_MINIMUM, 0}, {KW_EXCLUSIVE_MAXIMUM, 0}};
    arena *memory = b->doc.memory;
    for (size_t i = 0; i < COUNT(limits); i++) {
        const cJSON *limit = parts_get(b->parts, limits[i].id);
        if (limit) {
            replace(b, limit, number_node(memory, limit->valuedouble + limits[i].beyond));
        }
    }
    const cJSON *divisor = parts_get(b->parts, KW_MULTIPLE_OF);
    if (divisor) {
        double offset = divisor->valuedouble > 1 ? 1 : divisor->valuedouble / 2;
        replace(b, divisor, number_node(memory, b->at.value->valuedouble + offset));
    }
}

// An address is padded in front, so that it stays a reserved one.
static cJSON *text_of_length(breaker *b, size_t length) {
    const char *old = b->at.value->valuestring;
    size_t old_length = utf8_length(old);
    size_t padding = length > old_length ? length - old_length : length;
    if (padding > LONGEST_EXAMPLE_TEXT) {
        return NULL;
    }
    const char *letters = memset(arena_alloc(b->doc.memory, padding + 1), 'a', padding);
    const char *text =
        length > old_length ? arena_format(b->doc.memory, "%s%s", old, letters) : letters;
    return json_string(b->doc.memory,
                       is_inert(text) ? text : arena_format(b->doc.memory, "%s%s", letters, old));
}

static void break_string(breaker *b) {
    size_t least = parts_least(b->parts, KW_MIN_LENGTH);
    size_t most = parts_most(b->parts, KW_MAX_LENGTH);
    if (least) {
        replace(b, parts_get(b->parts, KW_MIN_LENGTH), text_of_length(b, least - 1));
    }
    if (most < SIZE_MAX) {
        replace(b, parts_get(b->parts, KW_MAX_LENGTH), text_of_length(b, most + 1));
    }
    replace_by_one_of(b, KW_PATTERN, "['no match_','example','0','']");
}

// The array cut short, or made longer with copies of its last item.
static cJSON *array_of_length(breaker *b, size_t length) {
    const cJSON *item = b->at.value->child;
    if (length > LONGEST_ARRAY || (length && !item) ||
        length * size_of_tree(item).values > 100 * LONGEST_ARRAY) {
        return NULL;
    }
    cJSON *array = json_new(b->doc.memory, cJSON_Array);
    for (; length; length--, item = item->next ? item->next : item) {
        json_append(array, NULL, json_copy(b->doc.memory, item));
    }
    return array;
}

static void add_place(breaker *b, const cJSON *child, const char *name, nodes schemas,
                      bool positional) {
    if (schemas.count) {
        LIST_ADD(b->doc.memory, b->places,
                 (place){child, pointer_to(b, name), schemas, positional});
    }
}

static void break_array(breaker *b) {
    size_t count = json_count(b->at.value);
    size_t least = parts_least(b->parts, KW_MIN_ITEMS);
    size_t most = parts_most(b->parts, KW_MAX_ITEMS);
    if (least) {
        replace(b, parts_get(b->parts, KW_MIN_ITEMS), array_of_length(b, least - 1));
    }
    if (most < SIZE_MAX) {
        replace(b, parts_get(b->parts, KW_MAX_ITEMS), array_of_length(b, most + 1));
    }
    if (count < most && cJSON_IsTrue(parts_get(b->parts, KW_UNIQUE_ITEMS))) {
        replace(b, parts_get(b->parts, KW_UNIQUE_ITEMS), array_of_length(b, count + 1));
    }
    if (!least) {
        replace_by_one_of(b, KW_CONTAINS, "[[]]");
    }
    // Past the items that are described by position, one stands for all.
    size_t positions = json_count(parts_get(b->parts, KW_PREFIX_ITEMS));
    const cJSON *old_items = parts_get(b->parts, KW_OLD_ITEMS);
    size_t last = cJSON_IsArray(old_items) ? json_count(old_items) : positions;
    size_t index = 0;
    for (const cJSON *item = b->at.value->child; item && index <= last;
         item = item->next, index++) {
        add_place(b, item, arena_format(b->doc.memory, "%zu", index),
                  item_schemas(&b->doc, b->parts, index), index < positions);
    }
}

static void remove_each(breaker *b, const member_index *members, const cJSON *rule,
                        const cJSON *names) {
    JSON_EACH (name, cJSON_IsArray(names) ? names : NULL) {
        if (json_text(name) && member_named(members, name->valuestring)) {
            propose(b, rule->string, pointer_to(b, name->valuestring), NULL);
        }
    }
}

static void break_object(breaker *b) {
    member_index members = members_of(b->doc.memory, b->at.value);
    PART_EACH (part, b->parts) {
        remove_each(b, &members, node_get(part, KW_REQUIRED), node_get(part, KW_REQUIRED));
        const cJSON *dependents = node_get(part, KW_DEPENDENT_REQUIRED);
        dependents = dependents ? dependents : node_get(part, KW_DEPENDENCIES);
        JSON_EACH (entry, dependents) {
            remove_each(b, &members, dependents,
                        member_named(&members, entry->string) ? entry : NULL);
        }
    }
    const cJSON *closed = parts_get(b->parts, KW_ADDITIONAL_PROPERTIES);
    closed = closed ? closed : parts_get(b->parts, KW_UNEVALUATED_PROPERTIES);
    if (cJSON_IsFalse(closed) && !member_named(&members, "unlisted")) {
        propose(b, closed->string, pointer_to(b, "unlisted"),
                json_string(b->doc.memory, "example"));
    }
    JSON_EACH (member, b->at.value) {
        add_place(b, member, member->string, member_schemas(&b->doc, b->parts, member->string),
                  false);
    }
}

static const cJSON *fitting_branch(void *context, node *schema, keyword_id id) {
    breaker *b = context;
    const cJSON *value = node_get(schema, id);
    SUBSCHEMA_EACH (branch, keyword_named(value->string, SCHEMA_OTHER_DIALECT), value) {
        if (node_fit(&b->doc, node_in(&b->doc, schema->scope, branch), b->at.value) == FITS) {
            return branch;
        }
    }
    return NULL;
}

static void break_place(breaker *b) {
    gathering gathered = {&b->doc, fitting_branch, b, {0}};
    PART_EACH (schema, b->at.schemas) {
        gather(&gathered, schema);
    }
    b->parts = gathered.parts;
    unsigned type = type_of(b->at.value);
    // An object at the root holds a call's arguments: any other type there breaks the protocol.
    if (*b->at.pointer || type != TYPE_OBJECT) {
        // Values that a lenient server is least likely to convert come first.
        replace_by_one_of(b, KW_TYPE,
                          type == TYPE_STRING ? "[{},[],true,1,null]"
                                              : "['example',{},[],true,1.5,null]");
    }
    const char *others = type & TYPE_NUMBER     ? "[7,-7,70007]"
                         : type == TYPE_BOOLEAN ? "[true,false]"
                                                : "['unlisted','unlisted2']";
    replace_by_one_of(b, KW_ENUM, others);
    replace_by_one_of(b, KW_CONST, others);
    if (type & TYPE_NUMBER) {
        break_number(b);
    } else if (type == TYPE_STRING) {
        break_string(b);
    } else if (type == TYPE_ARRAY) {
        break_array(b);
    } else if (type == TYPE_OBJECT) {
        break_object(b);
    }
}

schema_counterexamples schema_just_invalid(arena *memory, const cJSON *schema, const cJSON *valid,
                                           size_t most) {
    breaker b = {.memory = memory, .valid = valid, .most = most};
    document_open(&b.doc, schema, schema_dialect_of(schema, SCHEMA_2020_12));
    b.doc.subject = valid;
    if (valid && node_fit(&b.doc, b.doc.root, valid) == FITS) {
        LIST_ADD(b.doc.memory, b.places, (place){valid, "", {&b.doc.root, 1}, false});
    }
    for (size_t i = 0; i < b.places.count && wants_more(&b); i++) {
        b.at = b.places.items[i];
        break_place(&b);
    }
    document_close(&b.doc);
    return b.found;
}
