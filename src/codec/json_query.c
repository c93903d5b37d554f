// Reading and comparing trees.
#include "base/table.h"
#include "codec/json.h"

#include <stdlib.h>
#include <string.h>

cJSON *json_first(const cJSON *parent) {
    return parent ? parent->child : NULL;
}

cJSON *json_get(const cJSON *object, const char *name) {
    cJSON *found = NULL;
    if (object && object->type == cJSON_Object && name) {
        JSON_EACH (member, object) {
            if (member->string[0] == name[0] && strcmp(member->string, name) == 0) {
                found = member;
            }
        }
    }
    return found;
}

char *json_pointer_next(arena *memory, const char **pointer) {
    const char *start = *pointer + 1;
    *pointer = start + strcspn(start, "/");
    char *name = arena_text(memory, (slice){start, (size_t)(*pointer - start)});
    char *out = name;
    for (const char *in = name; *in; in++) {
        if (in[0] == '~' && (in[1] == '0' || in[1] == '1')) {
            *out++ = *++in == '0' ? '~' : '/';
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return name;
}

static cJSON *item_named(const cJSON *array, const char *index) {
    if (!*index || index[strspn(index, "0123456789")] || (index[0] == '0' && index[1])) {
        return NULL;
    }
    cJSON *item = array->child;
    for (unsigned long skip = strtoul(index, NULL, 10); item && skip; skip--) {
        item = item->next;
    }
    return item;
}

cJSON *json_at(const cJSON *root, const char *pointer) {
    arena *names = arena_new();
    while (root && *pointer == '/') {
        const char *name = json_pointer_next(names, &pointer);
        root = cJSON_IsArray(root) ? item_named(root, name) : json_get(root, name);
    }
    arena_free(names);
    return *pointer ? NULL : (cJSON *)root;
}

void json_pointer_add(buffer *pointer, const char *name) {
    buffer_byte(pointer, '/');
    for (; *name; name++) {
        buffer_add(pointer, *name == '~'   ? slice_of("~0")
                            : *name == '/' ? slice_of("~1")
                                           : (slice){name, 1});
    }
}

char *json_pointer_to(arena *memory, const cJSON *root, const cJSON *node) {
    if (root == node) {
        return arena_text(memory, slice_of(""));
    }
    size_t index = 0;
    JSON_EACH (child, root) {
        const char *rest = json_pointer_to(memory, child, node);
        if (rest) {
            buffer pointer = {0};
            json_pointer_add(&pointer, cJSON_IsArray(root) ? arena_format(memory, "%zu", index)
                                                           : child->string);
            buffer_text(&pointer, rest);
            return (char *)buffer_finish(&pointer, memory).data;
        }
        index++;
    }
    return NULL;
}

const char *json_text(const cJSON *value) {
    return value && value->type == cJSON_String ? value->valuestring : NULL;
}

const char *json_get_text(const cJSON *object, const char *name) {
    return json_text(json_get(object, name));
}

slice json_text_bytes(arena *memory, const char *text) {
    char *bytes = arena_text(memory, slice_of(text));
    size_t len = 0;
    for (const char *in = bytes; *in; in++) {
        if (in[0] == '\xC0' && in[1] == '\x80') {
            in++;
            bytes[len++] = '\0';
        } else {
            bytes[len++] = *in;
        }
    }
    bytes[len] = '\0';
    return (slice){bytes, len};
}

size_t json_count(const cJSON *parent) {
    size_t count = 0;
    JSON_EACH (child, parent) {
        count++;
    }
    return count;
}

size_t json_offset(const cJSON *value) {
    return value ? (size_t)value->valueint : 0;
}

bool json_is_partial(const cJSON *value) {
    return value && value->type & (cJSON_Array | cJSON_Object) && value->valuedouble != 0;
}

// Pairs members by name, and those that share a name in their order.
static bool members_equal(const cJSON *a, const cJSON *b) {
    const cJSON *x = a->child;
    const cJSON *y = b->child;
    for (; x && strcmp(x->string, y->string) == 0; x = x->next, y = y->next) {
        if (!json_equal(x, y)) {
            return false;
        }
    }
    if (!x) {
        return true;
    }
    arena *memory = arena_new();
    table unpaired = {0};
    for (; y; y = y->next) {
        table_put(&unpaired, memory, slice_of(y->string), y);
    }
    for (; x; x = x->next) {
        const cJSON *twin = table_put(&unpaired, memory, slice_of(x->string), b);
        if (twin == b || !json_equal(x, twin)) {
            break;
        }
    }
    arena_free(memory);
    return !x;
}

bool json_equal(const cJSON *a, const cJSON *b) {
    if (!a || !b || a->type != b->type || json_count(a) != json_count(b)) {
        return false;
    }
    if (cJSON_IsNumber(a)) {
        return json_compare_numbers(a, b) == 0;
    }
    if (cJSON_IsObject(a)) {
        return members_equal(a, b);
    }
    for (const cJSON *x = a->child, *y = b->child; x; x = x->next, y = y->next) {
        if (!json_equal(x, y)) {
            return false;
        }
    }
    return !a->valuestring || strcmp(a->valuestring, b->valuestring) == 0;
}

static uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t pair[] = {a, b};
    return slice_hash((slice){(const char *)pair, sizeof pair});
}

uint64_t json_hash(const cJSON *value) {
    if (!value) {
        return 0;
    }
    if (cJSON_IsNumber(value)) {
        return json_hash_number(value);
    }
    uint64_t hash = mix((uint64_t)value->type, slice_hash(slice_of(value->valuestring)));
    JSON_EACH (child, value) {
        hash = cJSON_IsObject(value)
                   ? hash + mix(slice_hash(slice_of(child->string)), json_hash(child))
                   : mix(hash, json_hash(child));
    }
    return hash;
}

const char *json_kind(const cJSON *value) {
    return !value                  ? "absent"
           : cJSON_IsObject(value) ? "an object"
           : cJSON_IsArray(value)  ? "an array"
           : cJSON_IsString(value) ? "a string"
           : cJSON_IsNumber(value) ? "a number"
           : cJSON_IsBool(value)   ? "a boolean"
                                   : "null";
}
