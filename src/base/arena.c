#include "base/arena.h"

#include "base/format.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int FIRST_BLOCK = 960;
constexpr int LARGEST_BLOCK = 64 * 1024;
constexpr int EXIT_COULD_NOT_TEST = 3;

typedef struct block {
    struct block *next;
    alignas(max_align_t) char bytes[];
} block;

struct arena {
    block *blocks;
    char *free;
    size_t room;
    size_t next_size;
    size_t size;
};

void memory_exhausted(void) {
    fputs("mcpassay: out of memory\n", stderr);
    exit(EXIT_COULD_NOT_TEST);
}

void *memory_resize(void *old, size_t size) {
    void *resized = realloc(old, size ? size : 1);
    if (!resized) {
        memory_exhausted();
    }
    return resized;
}

void *memory_new(size_t size) {
    return memset(memory_resize(NULL, size), 0, size);
}

arena *arena_new(void) {
    return memory_new(sizeof(arena));
}

void arena_clear(arena *memory) {
    for (block *next; memory->blocks; memory->blocks = next) {
        next = memory->blocks->next;
        free(memory->blocks);
    }
    *memory = (arena){0};
}

void arena_free(arena *memory) {
    if (memory) {
        arena_clear(memory);
        free(memory);
    }
}

size_t arena_size(const arena *memory) {
    return memory->size;
}

static char *add_block(arena *memory, size_t size) {
    block *added = memory_resize(NULL, sizeof(block) + size);
    added->next = memory->blocks;
    memory->blocks = added;
    memory->size += size;
    return added->bytes;
}

static char *take(arena *memory, size_t size) {
#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
    // A block each, so that the sanitizer sees an overrun.
    return add_block(memory, size);
#endif
    size = ((size ? size : 1) + alignof(double) - 1) & ~(alignof(double) - 1);
    if (size > memory->room) {
        size_t block_size = memory->next_size ? memory->next_size : FIRST_BLOCK;
        if (size > block_size / 2) {
            return add_block(memory, size);
        }
        memory->free = add_block(memory, block_size);
        memory->room = block_size;
        memory->next_size = block_size < LARGEST_BLOCK ? block_size * 2 : block_size;
    }
    char *taken = memory->free;
    memory->free += size;
    memory->room -= size;
    return taken;
}

void *arena_alloc(arena *memory, size_t size) {
    return memset(take(memory, size), 0, size);
}

char *arena_text(arena *memory, slice bytes) {
    char *text = take(memory, bytes.len + 1);
    if (bytes.len) {
        memcpy(text, bytes.data, bytes.len);
    }
    text[bytes.len] = '\0';
    return text;
}

char *arena_lower(arena *memory, slice bytes) {
    char *text = arena_text(memory, bytes);
    for (char *at = text; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    return text;
}

slice arena_copy(arena *memory, slice bytes) {
    return (slice){arena_text(memory, bytes), bytes.len};
}

char *arena_vformat(arena *memory, const char *format, va_list args) {
    formatted text;
    format_write(&text, format, args);
    char *copy = arena_text(memory, (slice){text.data, text.len});
    format_free(&text);
    return copy;
}

char *arena_format(arena *memory, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = arena_vformat(memory, format, args);
    va_end(args);
    return text;
}

// The capacity is not stored: it is the count rounded up to a power of two.
void *arena_grow(arena *memory, void *items, size_t count, size_t size) {
    if (count & (count - 1)) {
        return items;
    }
    void *grown = take(memory, (count ? count * 2 : 1) * size);
    return count ? memcpy(grown, items, count * size) : grown;
}
