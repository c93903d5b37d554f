#include "schema/lookup.h"

member_index members_of(arena *memory, const cJSON *object) {
    member_index members = {.object = object};
    if (cJSON_IsObject(object) && json_count(object) > FEW_CHILDREN) {
        JSON_EACH (member, object) {
            table_put(&members.by_name, memory, slice_of(member->string), member);
        }
    }
    return members;
}

const cJSON *member_named(const member_index *members, const char *name) {
    return members->by_name.count ? table_get(&members->by_name, slice_of(name))
                                  : json_get(members->object, name);
}

typedef struct entry {
    uint64_t hash;
    const cJSON *value;
    const struct entry *next;
} entry;

static slice hash_key(const uint64_t *hash) {
    return (slice){(const char *)hash, sizeof *hash};
}

static const cJSON *find(const value_set *set, const cJSON *value, uint64_t hash) {
    const entry *at = table_get(&set->by_hash, hash_key(&hash));
    while (at && !json_equal(at->value, value)) {
        at = at->next;
    }
    return at ? at->value : NULL;
}

const cJSON *value_set_find(const value_set *set, const cJSON *value) {
    return find(set, value, json_hash(value));
}

const cJSON *value_set_add(value_set *set, arena *memory, const cJSON *value) {
    uint64_t hash = json_hash(value);
    const cJSON *equal = find(set, value, hash);
    if (!equal) {
        entry *added = ARENA_NEW(memory, entry);
        *added = (entry){hash, value, NULL};
        added->next = table_put(&set->by_hash, memory, hash_key(&added->hash), added);
    }
    return equal;
}

const cJSON *first_repeat(const cJSON *array) {
    const cJSON *item = json_first(array);
    if (!item || !item->next) {
        return NULL;
    }
    arena *memory = arena_new();
    value_set seen = {0};
    while (item && !value_set_add(&seen, memory, item)) {
        item = item->next;
    }
    arena_free(memory);
    return item;
}

slice address_key(const cJSON *const *node) {
    return (slice){(const char *)node, sizeof(void *)};
}

tree_size size_of_tree(const cJSON *root) {
    if (!root) {
        return (tree_size){0};
    }
    tree_size size = {1, slice_of(root->string).len + slice_of(root->valuestring).len};
    JSON_EACH (child, root) {
        tree_size part = size_of_tree(child);
        size.values += part.values;
        size.bytes += part.bytes;
    }
    return size;
}
