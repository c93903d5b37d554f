#include "base/table.h"

typedef struct table_slot {
    slice key;
    const void *value;
} table_slot;

static table_slot *find(const table *entries, slice key) {
    size_t mask = entries->capacity - 1;
    size_t at = (size_t)slice_hash(key) & mask;
    while (entries->slots[at].value && !slice_equal(entries->slots[at].key, key)) {
        at = (at + 1) & mask;
    }
    return &entries->slots[at];
}

static void grow(table *entries, arena *memory) {
    table old = *entries;
    entries->capacity = old.capacity ? old.capacity * 2 : 16;
    entries->slots = arena_alloc(memory, entries->capacity * sizeof(table_slot));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].value) {
            *find(entries, old.slots[i].key) = old.slots[i];
        }
    }
}

void *table_get(const table *entries, slice key) {
    return entries->count ? (void *)find(entries, key)->value : NULL;
}

void *table_put(table *entries, arena *memory, slice key, const void *value) {
    if (entries->count * 4 >= entries->capacity * 3) {
        grow(entries, memory);
    }
    table_slot *slot = find(entries, key);
    const void *before = slot->value;
    entries->count += !before;
    *slot = (table_slot){key, value};
    return (void *)before;
}
