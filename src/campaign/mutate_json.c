// Mutation of any JSON value, of the envelope, of _meta and of params.
#include "campaign/mutate.h"

#include <string.h>

constexpr int MOST_NODES = 48;
constexpr int CHILDREN_VISITED = 16;
constexpr int DEEPEST = 8;

static void collect(arena *memory, cJSON *node, bool strings, size_t depth, node_list *found) {
    if (strings ? cJSON_IsString(node) : cJSON_IsObject(node) || cJSON_IsArray(node)) {
        LIST_ADD(memory, *found, node);
    }
    size_t count = 0;
    JSON_EACH (child, depth < DEEPEST ? node : NULL) {
        if (++count > CHILDREN_VISITED || found->count >= MOST_NODES) {
            return;
        }
        if (!strings || !text_is(child->string, "_meta")) {
            collect(memory, child, strings, depth + 1, found);
        }
    }
}

node_list nodes_below(arena *memory, cJSON *root, bool strings) {
    node_list found = {0};
    collect(memory, root, strings, 0, &found);
    return found;
}

static cJSON *any_node(const mutator *m, cJSON *root, bool strings) {
    node_list found = nodes_below(m->memory, root, strings);
    return found.count ? found.items[rng_below(m->dice, found.count)] : NULL;
}

static void add_child(const mutator *m, cJSON *parent) {
    static const char *const names[] = {
        "id",           "method",         "params", "result",    "error",      "_meta",
        "cursor",       "name",           "uri",    "task",      "level",      "arguments",
        "requestState", "inputResponses", "",       "__proto__", "constructor"};
    const char *name = one_in(m->dice, 2) ? PICK(m->dice, names) : odd_text(&m->values);
    cJSON *value = odd_value(&m->values);
    cJSON_IsArray(parent) ? json_append(parent, NULL, value)
                          : json_set(m->memory, parent, name, value);
}

void mutate_tree(const mutator *m, cJSON *root) {
    cJSON *parent = any_node(m, root, false);
    cJSON *child = any_child(m->dice, parent);
    size_t choice = rng_below(m->dice, 8);
    if (!parent) {
        value_replace(root, value_changed(&m->values, root));
    } else if (!child || choice == 0) {
        add_child(m, parent);
    } else if (choice == 1) {
        cJSON_DetachItemViaPointer(parent, child);
    } else {
        value_replace(child, choice < 4 ? odd_value(&m->values) : value_changed(&m->values, child));
    }
}

static cJSON *odd_id(const mutator *m) {
    return one_in(m->dice, 2)               ? json_string(m->memory, odd_text(&m->values))
           : m->valid || one_in(m->dice, 2) ? odd_number(&m->values)
                                            : odd_value(&m->values);
}

static void make_batch(const mutator *m, move *one) {
    cJSON *batch = json_new(m->memory, cJSON_Array);
    for (size_t i = 1 + rng_below(m->dice, 3); i > 0; i--) {
        cJSON *item = one_in(m->dice, 5) ? odd_value(&m->values) : json_copy(m->memory, one->body);
        if (json_get(item, "id")) {
            json_set(m->memory, item, "id", json_build(m->memory, "%z", FIRST_PLAIN_ID + i));
        }
        json_append(batch, NULL, item);
    }
    one->body = batch;
    one->borrowings.count = 0;
}

void mutate_envelope(const mutator *m, move *one) {
    size_t choice = m->valid ? 0 : rng_below(m->dice, 12);
    if (choice < 4) {
        json_set(m->memory, one->body, "id", odd_id(m));
    } else if (choice < 5) {
        json_set(m->memory, one->body, "id", NULL);
    } else if (choice < 8) {
        json_set(m->memory, one->body, "method",
                 json_string(m->memory, method_at(rng_below(m->dice, method_count()))));
    } else if (choice < 10) {
        json_set(m->memory, one->body, "params", choice == 8 ? NULL : odd_value(&m->values));
    } else if (choice < 11) {
        make_batch(m, one);
    } else {
        one->body = odd_value(&m->values);
    }
}

static cJSON *any_level(const mutator *m) {
    return json_string(m->memory, word_swapped(&m->values, "debug"));
}

static void mutate_other_meta(const mutator *m, request *r) {
    static const char *const keys[] = {META_VERSION,   META_CAPABILITIES,    META_CLIENT_INFO,
                                       META_LOG_LEVEL, META_SUBSCRIPTION,    "traceparent",
                                       "baggage",      "invalid.example/key"};
    size_t choice = rng_below(m->dice, 6);
    const char *key = PICK(m->dice, keys);
    if (choice == 0) {
        revision named = (revision)rng_below(m->dice, REVISION_COUNT + 2);
        request_meta(
            r, META_VERSION,
            json_string(m->memory, named < REVISION_COUNT ? revision_name(named) : "2099-01-01"));
    } else {
        request_meta(r, key, choice == 1 ? NULL : odd_value(&m->values));
    }
}

void mutate_meta(const mutator *m, move *one) {
    static const char *const abilities[] = {"{}", "{'elicitation':{}}",
                                            "{'elicitation':{'url':{}}}", "{'sampling':{}}",
                                            "{'roots':{}}"};
    if (!cJSON_IsObject(one->body)) {
        return;
    }
    request r = {.memory = m->memory, .body = one->body};
    cJSON *identity = json_get(json_at(one->body, "/params/_meta"), META_CLIENT_INFO);
    size_t choice = rng_below(m->dice, m->era->revision == REVISION_MODERN ? 6 : 2);
    if (!m->valid && one_in(m->dice, 2)) {
        mutate_other_meta(m, &r);
    } else if (choice < 2) {
        const cJSON *id = one_in(m->dice, 2) ? json_get(one->body, "id") : NULL;
        request_meta(&r, "progressToken",
                     choice ? odd_id(m)
                     : id   ? json_copy(m->memory, id)
                            : json_build(m->memory, "%d", FIRST_PLAIN_ID));
    } else if (choice < 3) {
        request_meta(&r, META_LOG_LEVEL, any_level(m));
    } else if (choice < 4) {
        request_meta(&r, META_CAPABILITIES, json_build(m->memory, PICK(m->dice, abilities)));
    } else if (identity && choice < 5) {
        mutate_tree(m, identity);
    } else {
        request_meta(&r, META_CLIENT_INFO, NULL);
    }
}

void mutate_echo(const mutator *m, move *one) {
    cJSON *params = json_get(one->body, "params");
    const cJSON *source = any_node(m, params, true);
    cJSON *into = any_node(m, params, one_in(m->dice, 2));
    if (!source || !into || !text_is_harmless(json_text(source))) {
        return;
    }
    if (cJSON_IsString(into)) {
        value_replace(into, source);
    } else if (cJSON_IsArray(into)) {
        json_append(into, NULL, json_copy(m->memory, source));
    } else {
        json_set(m->memory, into, json_text(source), json_string(m->memory, odd_text(&m->values)));
    }
}

static const char *filled_template(const mutator *m) {
    const listing *all = &m->era->survey->lists[LIST_TEMPLATES];
    if (!all->entries.count) {
        return NULL;
    }
    const char *pattern = all->entries.items[rng_below(m->dice, all->entries.count)]->key;
    const char *value = odd_text(&m->values);
    // A value that starts a path of its own would name another file.
    const char *uri = strchr(value, '/') ? NULL : template_filled(m->memory, pattern, value);
    const char *nul = uri ? strstr(uri, "%C0%80") : NULL; // as a JSON tree holds U+0000
    return nul ? arena_format(m->memory, "%.*s%%00%s", (int)(nul - uri), uri,
                              nul + strlen("%C0%80"))
               : uri;
}

// Of any list, so often of the wrong one; NULL for a first page.
static const char *any_cursor(const mutator *m) {
    const listing *all = &m->era->survey->lists[rng_below(m->dice, LIST_KINDS)];
    return all->pages.count ? all->pages.items[rng_below(m->dice, all->pages.count)].cursor : NULL;
}

// A member of params that is not _meta, or NULL.
static cJSON *any_param(const mutator *m, const cJSON *params) {
    cJSON *chosen = any_child(m->dice, params);
    chosen = chosen && text_is(chosen->string, "_meta") ? any_child(m->dice, params) : chosen;
    return chosen && !text_is(chosen->string, "_meta") ? chosen : NULL;
}

void mutate_params(const mutator *m, move *one) {
    const char *method = move_method(one);
    cJSON *params = json_get(one->body, "params");
    cJSON *chosen = any_param(m, params);
    const char *uri = json_get(params, "uri") && one_in(m->dice, 2) ? filled_template(m) : NULL;
    bool lists = slice_ends(slice_of(method), "/list");
    const char *cursor = lists && one_in(m->dice, 3) ? any_cursor(m) : NULL;
    if (cursor) {
        json_set_at(m->memory, one->body, "/params/cursor", json_string(m->memory, cursor));
    } else if (uri) {
        json_set(m->memory, params, "uri", json_string(m->memory, uri));
    } else if (text_is(method, "logging/setLevel") && one_in(m->dice, 2)) {
        json_set(m->memory, params, "level", any_level(m));
    } else if (!chosen && lists) {
        json_set_at(m->memory, one->body, "/params/cursor",
                    m->valid ? json_string(m->memory, odd_text(&m->values))
                             : odd_value(&m->values));
    } else if (!chosen) {
        mutate_meta(m, one);
    } else if (!m->valid && one_in(m->dice, 8)) {
        cJSON_DetachItemViaPointer(params, chosen);
    } else if (json_first(chosen) && !one_in(m->dice, 6)) {
        mutate_tree(m, chosen);
    } else {
        value_replace(chosen, value_changed(&m->values, chosen));
    }
    // What was changed on purpose must not be overwritten by what is borrowed.
    for (size_t i = 0; chosen && chosen->string && i < one->borrowings.count; i++) {
        if (slice_ends(slice_of(one->borrowings.items[i].into), chosen->string)) {
            one->borrowings.items[i] = one->borrowings.items[--one->borrowings.count];
        }
    }
}
