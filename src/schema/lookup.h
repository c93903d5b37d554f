// Private: finding members and values without quadratic time.
#ifndef SCHEMA_LOOKUP_H
#define SCHEMA_LOOKUP_H

#include "base/table.h"
#include "codec/json.h"

// Up to this many children are searched one by one.
constexpr int FEW_CHILDREN = 12;

// The members of an object that does not change meanwhile.
typedef struct {
    const cJSON *object;
    table by_name; // empty for a small object
} member_index;

member_index members_of(arena *memory, const cJSON *object);
const cJSON *member_named(const member_index *members, const char *name);

// A set of JSON values, which are not copied. Zero is empty.
typedef struct {
    table by_hash;
} value_set;

// An equal value of the set, or NULL.
const cJSON *value_set_find(const value_set *set, const cJSON *value);
// Adds `value`, unless it returns an equal one.
const cJSON *value_set_add(value_set *set, arena *memory, const cJSON *value);
// The first item of an array that equals an earlier one, or NULL.
const cJSON *first_repeat(const cJSON *array);

// The key under which a table holds a node by its address.
slice address_key(const cJSON *const *node);
// The values and the bytes of text in a tree.
typedef struct {
    size_t values;
    size_t bytes;
} tree_size;
tree_size size_of_tree(const cJSON *root);

#endif
