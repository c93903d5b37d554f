// Memory that is freed all at once. Running out of memory ends the program, so nothing here
// returns NULL.
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/slice.h"

#include <stdarg.h>

typedef struct arena arena;

arena *arena_new(void);
void arena_free(arena *memory);
// Frees what was allocated and keeps the arena.
void arena_clear(arena *memory);
// The bytes that it has taken from the heap.
size_t arena_size(const arena *memory);
// Zeroed.
[[gnu::returns_nonnull]] void *arena_alloc(arena *memory, size_t size);
// A NUL-terminated copy.
char *arena_text(arena *memory, slice bytes);
// The same in lower case.
char *arena_lower(arena *memory, slice bytes);
slice arena_copy(arena *memory, slice bytes);
// As printf, except that %.80s cuts between words and adds "..."; see format.h.
PRINTF_LIKE(2, 3) char *arena_format(arena *memory, const char *format, ...);
PRINTF_LIKE(2, 0) char *arena_vformat(arena *memory, const char *format, va_list args);

#define ARENA_NEW(memory, type) ((type *)arena_alloc(memory, sizeof(type)))

// A growing array in an arena; zero is empty. Growing moves the items.
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
    }
// NOLINTBEGIN(bugprone-sizeof-expression): lists of pointers are intended
#define LIST_ADD(memory, list, ...)                                                                \
    ((list).items = arena_grow(memory, (list).items, (list).count, sizeof *(list).items),          \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)
// NOLINTEND(bugprone-sizeof-expression)
[[gnu::returns_nonnull]] void *arena_grow(arena *memory, void *items, size_t count, size_t size);
typedef LIST(const char *) text_list;

// realloc, and zeroed malloc, for the few things that outlive every arena.
[[gnu::returns_nonnull]] void *memory_resize(void *old, size_t size);
[[gnu::returns_nonnull]] void *memory_new(size_t size);
[[noreturn]] void memory_exhausted(void);

#endif
