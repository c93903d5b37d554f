#include "transport/headers.h"

#include "base/buffer.h"

#include <strings.h>

const char *headers_get(const header_list *headers, const char *name) {
    for (size_t i = 0; i < headers->count; i++) {
        if (strcasecmp(headers->items[i].name, name) == 0) {
            return headers->items[i].value;
        }
    }
    return NULL;
}

const char *headers_join(arena *memory, const header_list *headers, const char *name) {
    buffer joined = {0};
    for (size_t i = 0; i < headers->count; i++) {
        if (strcasecmp(headers->items[i].name, name) == 0) {
            buffer_format(&joined, "%s%s", joined.data ? ", " : "", headers->items[i].value);
        }
    }
    return joined.data ? buffer_finish(&joined, memory).data : NULL;
}

void headers_remove(header_list *headers, const char *name) {
    size_t kept = 0;
    for (size_t i = 0; i < headers->count; i++) {
        if (strcasecmp(headers->items[i].name, name) != 0) {
            headers->items[kept++] = headers->items[i];
        }
    }
    headers->count = kept;
}

header header_parse(arena *memory, slice line) {
    slice value = line;
    slice name = slice_next(&value, ':');
    return (header){name.len < line.len ? arena_text(memory, slice_trim(name)) : NULL,
                    arena_text(memory, slice_trim(value))};
}

header_list headers_parse(arena *memory, slice head) {
    header_list headers = {0};
    slice_next(&head, '\n');
    while (head.len) {
        header field = header_parse(memory, slice_next(&head, '\n'));
        if (field.name) {
            LIST_ADD(memory, headers, field);
        }
    }
    return headers;
}
