// Lists of HTTP header fields.
#ifndef TRANSPORT_HEADERS_H
#define TRANSPORT_HEADERS_H

#include "base/arena.h"

typedef struct {
    const char *name;
    const char *value;
} header;
typedef LIST(header) header_list;

// The first value under `name`, in any letter case, or NULL.
const char *headers_get(const header_list *headers, const char *name);
// All values under `name` joined by commas, or NULL.
const char *headers_join(arena *memory, const header_list *headers, const char *name);
void headers_remove(header_list *headers, const char *name);
// Splits `Name: value`; the name is NULL when there is no colon.
header header_parse(arena *memory, slice line);
// The fields of a response head.
header_list headers_parse(arena *memory, slice head);

#endif
