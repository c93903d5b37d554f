// Keywords for objects and arrays.
#include "schema/validate.h"

static void mark(visit *v, size_t index) {
    if (v->evaluated) {
        v->evaluated[index] = true;
    }
}

static bool visit_required(visit *v, const member_index *members, const cJSON *names,
                           keyword_id id) {
    JSON_EACH (name, names) {
        verdict missing = {BREAKS, BY_KEYWORD, id, v->schema, v->value, json_text(name)};
        if (!missing.detail) {
            visit_merge(v, (verdict){UNKNOWN, BY_MALFORMED_KEYWORD, id, v->schema, v->value,
                                     "list of names"});
        } else if (!member_named(members, missing.detail)) {
            return visit_merge(v, missing);
        }
        if (!visit_spend(v, 1)) {
            return false;
        }
    }
    return true;
}

static bool visit_dependents(visit *v, const member_index *members, keyword_id id) {
    JSON_EACH (entry, node_get(v->schema, id)) {
        if (!visit_spend(v, 1)) {
            return false;
        }
        if (member_named(members, entry->string) &&
            !(cJSON_IsArray(entry) ? visit_required(v, members, entry, id)
                                   : visit_merge(v, visit_in_place(v, entry)))) {
            return false;
        }
    }
    return true;
}

static bool visit_presence(visit *v) {
    arena *memory = json_count(v->value) > FEW_CHILDREN ? arena_new() : NULL;
    member_index members = members_of(memory, v->value);
    bool open = visit_required(v, &members, node_get(v->schema, KW_REQUIRED), KW_REQUIRED) &&
                visit_dependents(v, &members, KW_DEPENDENT_REQUIRED) &&
                visit_dependents(v, &members, KW_DEPENDENT_SCHEMAS) &&
                visit_dependents(v, &members, KW_DEPENDENCIES);
    arena_free(memory);
    return open;
}

static bool visit_name(visit *v, const cJSON *member) {
    const cJSON *names = node_get(v->schema, KW_PROPERTY_NAMES);
    if (!names) {
        return true;
    }
    cJSON name = {.type = cJSON_String, .valuestring = member->string};
    verdict result = visit_child(v, names, &name);
    if (result.fit == BREAKS) {
        result = (verdict){BREAKS, BY_KEYWORD, KW_PROPERTY_NAMES, v->schema, NULL, member->string};
    }
    result.at = member;
    return visit_merge(v, result);
}

static bool visit_member(visit *v, const cJSON *member, size_t index) {
    const cJSON *declared = member_named(&v->schema->properties, member->string);
    if (declared && !visit_merge(v, visit_child(v, declared, member))) {
        return false;
    }
    bool covered = declared;
    JSON_EACH (entry, node_get(v->schema, KW_PATTERN_PROPERTIES)) {
        fit matched = visit_search(v, entry->string, member->string);
        covered |= matched != BREAKS;
        if (!visit_spend(v, 1) ||
            (matched == FITS && !visit_merge(v, visit_child(v, entry, member)))) {
            return false;
        }
    }
    const cJSON *additional = covered ? NULL : node_get(v->schema, KW_ADDITIONAL_PROPERTIES);
    if (covered || additional) {
        mark(v, index);
    }
    return !additional || visit_merge(v, visit_child(v, additional, member));
}

static bool visit_members(visit *v) {
    size_t index = 0;
    JSON_EACH (member, v->value) {
        if (!visit_name(v, member) || !visit_member(v, member, index++)) {
            return false;
        }
    }
    return true;
}

bool visit_object(visit *v) {
    size_t count = json_count(v->value);
    return visit_spend(v, count) && visit_bounds(v, count, KW_MIN_PROPERTIES, KW_MAX_PROPERTIES) &&
           visit_presence(v) && visit_members(v);
}

static bool visit_items(visit *v) {
    const cJSON *positional = node_first_positional(v->schema);
    const cJSON *others = node_other_items(v->schema);
    size_t index = 0;
    for (const cJSON *item = v->value->child; item && (positional || others); item = item->next) {
        if (!visit_merge(v, visit_child(v, positional ? positional : others, item))) {
            return false;
        }
        mark(v, index++);
        positional = positional ? positional->next : NULL;
    }
    return true;
}

static bool visit_contains(visit *v) {
    const cJSON *wanted = node_get(v->schema, KW_CONTAINS);
    if (!wanted) {
        return true;
    }
    size_t counts[BREAKS + 1] = {0};
    verdict unknown = {0};
    size_t index = 0;
    JSON_EACH (item, v->value) {
        verdict result = visit_child(v, wanted, item);
        counts[result.fit]++;
        unknown = result.fit == UNKNOWN ? result : unknown;
        if (result.fit == FITS) {
            mark(v, index);
        }
        index++;
    }
    size_t least = node_count(v->schema, KW_MIN_CONTAINS, 1);
    size_t most = node_count(v->schema, KW_MAX_CONTAINS, SIZE_MAX);
    size_t possible = counts[FITS] + counts[UNKNOWN];
    bool settled = counts[FITS] >= least && possible <= most && !v->evaluated;
    return visit_assert(v, possible >= least, KW_CONTAINS) &&
           visit_assert(v, counts[FITS] <= most, KW_MAX_CONTAINS) &&
           (settled || visit_merge(v, unknown));
}

static bool visit_unique(visit *v) {
    if (!cJSON_IsTrue(node_get(v->schema, KW_UNIQUE_ITEMS))) {
        return true;
    }
    tree_size size = size_of_tree(v->value);
    if (!visit_spend(v, size.values + size.bytes / 8)) {
        return false;
    }
    const cJSON *repeat = first_repeat(v->value);
    return !repeat ||
           visit_merge(v, (verdict){BREAKS, BY_KEYWORD, KW_UNIQUE_ITEMS, v->schema, repeat, NULL});
}

bool visit_array(visit *v) {
    size_t count = json_count(v->value);
    return visit_spend(v, count) && visit_bounds(v, count, KW_MIN_ITEMS, KW_MAX_ITEMS) &&
           visit_items(v) && visit_contains(v) && visit_unique(v);
}

bool visit_children(visit *v) {
    return visit_spend(v, json_count(v->value)) &&
           (cJSON_IsObject(v->value) ? visit_members(v) : visit_items(v));
}
