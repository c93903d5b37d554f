// A hash table from bytes to a pointer, in an arena. Zero is empty. Keys are not copied.
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/arena.h"

typedef struct {
    struct table_slot *slots;
    size_t capacity;
    size_t count;
} table;

// NULL when absent.
void *table_get(const table *entries, slice key);
// Stores `value`, which is not NULL, and returns what the key held before.
void *table_put(table *entries, arena *memory, slice key, const void *value);

#endif
