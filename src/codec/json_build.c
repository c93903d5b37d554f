// Making and changing trees.
#include "codec/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cJSON *json_new(arena *memory, int type) {
    cJSON *node = ARENA_NEW(memory, cJSON);
    node->type = type;
    return node;
}

cJSON *json_string(arena *memory, const char *text) {
    cJSON *node = json_new(memory, cJSON_String);
    node->valuestring = arena_text(memory, slice_of(text));
    return node;
}

cJSON *json_copy(arena *memory, const cJSON *value) {
    return json_copy_start(memory, value, SIZE_MAX, SIZE_MAX);
}

cJSON *json_copy_start(arena *memory, const cJSON *value, size_t most_bytes, size_t most_items) {
    if (!value) {
        return NULL;
    }
    cJSON *copy = json_new(memory, value->type);
    copy->valuedouble = value->valuedouble;
    copy->valueint = value->valueint;
    if (value->valuestring) {
        copy->valuestring =
            arena_text(memory, slice_part(slice_of(value->valuestring), 0, most_bytes));
    }
    size_t items = 0;
    JSON_EACH (child, value) {
        if ((!child->string || json_is_partial(value)) && items++ == most_items) {
            break;
        }
        json_append(copy, child->string ? arena_text(memory, slice_of(child->string)) : NULL,
                    json_copy_start(memory, child, most_bytes, most_items));
    }
    return copy;
}

void json_append(cJSON *parent, const char *name, cJSON *value) {
    value->string = (char *)name;
    cJSON_AddItemToArray(parent, value);
}

static void replace(cJSON *parent, cJSON *old, const cJSON *value) {
    if (!value) {
        cJSON_DetachItemViaPointer(parent, old);
        return;
    }
    cJSON links = *old;
    *old = *value;
    old->next = links.next;
    old->prev = links.prev;
    old->string = links.string;
}

void json_set(arena *memory, cJSON *object, const char *name, cJSON *value) {
    cJSON *old = json_get(object, name);
    if (old) {
        replace(object, old, value);
    } else if (value && cJSON_IsObject(object)) {
        json_append(object, arena_text(memory, slice_of(name)), value);
    }
}

bool json_set_at(arena *memory, cJSON *root, const char *pointer, cJSON *value) {
    while (*pointer == '/' && (cJSON_IsObject(root) || cJSON_IsArray(root))) {
        const char *step = pointer;
        const char *name = json_pointer_next(memory, &pointer);
        cJSON *child = json_at(root, arena_text(memory, (slice){step, (size_t)(pointer - step)}));
        if (child && !*pointer) {
            replace(root, child, value);
            return true;
        }
        if (!child) {
            if (!value || (cJSON_IsArray(root) && !text_is(name, "-"))) {
                return !value;
            }
            child = *pointer ? json_new(memory, cJSON_Object) : value;
            json_append(root, cJSON_IsArray(root) ? NULL : name, child);
            if (!*pointer) {
                return true;
            }
        }
        root = child;
    }
    return false;
}

static void write_double(buffer *out, double number) {
    char text[32];
    snprintf(text, sizeof text, "%.15g", number);
    if (strtod(text, NULL) != number) {
        snprintf(text, sizeof text, "%.17g", number);
    }
    buffer_text(out, isfinite(number) ? text : "null");
}

cJSON *json_vbuild(arena *memory, const char *pattern, va_list args) {
    buffer text = {0};
    for (const char *at = pattern; *at; at++) {
        if (*at != '%') {
            buffer_byte(&text, (char)(*at == '\'' ? '"' : *at));
        } else if (*++at == 's') {
            const char *string = va_arg(args, const char *);
            string ? json_write_string(&text, slice_of(string)) : buffer_text(&text, "null");
        } else if (*at == 'j') {
            json_write(&text, va_arg(args, const cJSON *));
        } else if (*at == 'd') {
            buffer_format(&text, "%d", va_arg(args, int));
        } else if (*at == 'z') {
            buffer_format(&text, "%zu", va_arg(args, size_t));
        } else if (*at == 'f') {
            write_double(&text, va_arg(args, double));
        } else {
            buffer_text(&text, *at == '%' ? "%" : va_arg(args, int) ? "true" : "false");
        }
    }
    cJSON *value = json_parse(memory, buffer_slice(&text)).value;
    buffer_free(&text);
    if (!value) {
        fprintf(stderr, "mcpassay: internal error: bad JSON template %s\n", pattern);
        abort();
    }
    return value;
}

cJSON *json_build(arena *memory, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    cJSON *value = json_vbuild(memory, pattern, args);
    va_end(args);
    return value;
}
