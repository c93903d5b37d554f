// The catalogue as each revision sees it, and its lists page by page.
#include "base/embedded.h"
#include "hook.h"
#include "offer.h"

#include <stdlib.h>
#include <string.h>

extern const embedded_file embedded_catalogue[];

constexpr int LARGE_PAGE = 100;

static const struct {
    const char *method, *member, *key;
    size_t page_size;
} lists[LIST_KINDS] = {
    [TOOLS] = {"tools/list", "tools", "name", 9},
    [PROMPTS] = {"prompts/list", "prompts", "name", 2},
    [RESOURCES] = {"resources/list", "resources", "uri", 3},
    [TEMPLATES] = {"resources/templates/list", "resourceTemplates", "uriTemplate", 1},
};

// The members and content types that each revision brought. Tool annotations are left to
// 2024-11-05 too: an extra member is legal, and tells a client which tools are safe to call.
static const char *const introduced[REVISION_COUNT] = {
    [REVISION_2025_03_26] = "audio completions",
    [REVISION_2025_06_18] = "resource_link title _meta outputSchema structuredContent lastModified",
    [REVISION_2025_11_25] = "icons websiteUrl mode",
    [REVISION_2026_07_28] = "extensions",
};

static void remove_named(cJSON *parent, const char *names) {
    for (cJSON *next, *child = json_first(parent); child; child = next) {
        next = child->next;
        const char *name = child->string ? child->string : json_get_text(child, "type");
        if (name && text_among(name, names)) {
            cJSON_DetachItemViaPointer(parent, child);
        } else if (!slice_ends(slice_of(name), "Schema") && !text_is(name, "structuredContent")) {
            remove_named(child, names);
        }
    }
}

void catalogue_load(server *host) {
    host->catalogue = json_read(host->memory, embedded_catalogue[0].bytes);
    host->views[REVISION_MODERN] = host->catalogue;
}

cJSON *catalogue_part(const call *self, const char *name) {
    server *host = self->server;
    cJSON **view = &host->views[self->revision];
    if (!*view) {
        *view = json_copy(host->memory, host->catalogue);
        for (size_t later = self->revision + 1; later < REVISION_COUNT; later++) {
            remove_named(*view, introduced[later]);
        }
    }
    return json_get(*view, name);
}

cJSON *json_share(arena *memory, const cJSON *value) {
    cJSON *node = json_new(memory, value->type);
    node->child = value->child;
    node->valuestring = value->valuestring;
    node->valuedouble = value->valuedouble;
    return node;
}

// Entries that exist in any number are made from a pattern when they are needed.
static cJSON *numbered(const call *self, const cJSON *pattern, size_t number) {
    cJSON *entry = json_new(self->memory, cJSON_Object);
    JSON_EACH (member, pattern) {
        cJSON *copy = json_share(self->memory, member);
        if (text_among(member->string, "name uri")) {
            copy->valuestring = arena_format(self->memory, "%s%zu", member->valuestring, number);
        }
        json_append(entry, member->string, copy);
    }
    return entry;
}

static const cJSON *pattern_of(const call *self, const char *family, list_kind kind) {
    return json_get(catalogue_part(self, family), lists[kind].member);
}

static size_t extra_count(const call *self, list_kind kind) {
    return kind == TOOLS ? (size_t)self->server->options.extra_tools : 0;
}

static const cJSON *find_numbered(const call *self, list_kind kind, const char *key,
                                  const char *family, size_t most) {
    const cJSON *pattern = pattern_of(self, family, kind);
    const char *prefix = json_get_text(pattern, lists[kind].key);
    if (!prefix || !text_starts(key, prefix)) {
        return NULL;
    }
    size_t number = strtoul(key + strlen(prefix), NULL, 10);
    const cJSON *entry = number >= 1 && number <= most ? numbered(self, pattern, number) : NULL;
    return text_is(json_get_text(entry, lists[kind].key), key) ? entry : NULL;
}

const cJSON *catalogue_find(const call *self, list_kind kind, const char *key) {
    JSON_EACH (entry, catalogue_part(self, lists[kind].member)) {
        if (text_is(json_get_text(entry, lists[kind].key), key)) {
            return entry;
        }
    }
    const cJSON *extra = find_numbered(self, kind, key, "extra", extra_count(self, kind));
    return extra ? extra : find_numbered(self, kind, key, "added", self->server->changes[kind]);
}

const cJSON *catalogue_behaviour(const call *self, const char *key) {
    return key ? json_get(catalogue_part(self, "behaviour"), key) : NULL;
}

static const char *cursor_at(call *self, list_kind kind, size_t offset) {
    return seal(self, arena_format(self->memory, "%zu.%s", offset, lists[kind].member));
}

// A list is its fixed entries, the extra ones, and the one that the latest change added.
static void send_page(call *self, list_kind kind, size_t start) {
    const cJSON *fixed = catalogue_part(self, lists[kind].member);
    size_t changes = self->server->changes[kind];
    size_t fixed_count = json_count(fixed);
    size_t extras = extra_count(self, kind);
    size_t total = fixed_count + extras + (changes > 0);
    size_t end = start + (extras ? LARGE_PAGE : lists[kind].page_size);

    cJSON *page = json_new(self->memory, cJSON_Array);
    size_t index = 0;
    JSON_EACH (entry, fixed) {
        if (index >= start && index < end) {
            json_append(page, NULL, json_share(self->memory, entry));
        }
        index++;
    }
    for (index = start > index ? start : index; index < end && index < total; index++) {
        size_t number = index - fixed_count + 1;
        json_append(page, NULL,
                    number <= extras ? numbered(self, pattern_of(self, "extra", kind), number)
                                     : numbered(self, pattern_of(self, "added", kind), changes));
    }
    cJSON *result = json_new(self->memory, cJSON_Object);
    json_append(result, lists[kind].member, page);
    if (end < total) {
        json_append(result, "nextCursor", json_string(self->memory, cursor_at(self, kind, end)));
    }
    call_cacheable(self, result, "public");
}

void catalogue_list(call *self) {
    list_kind kind = TOOLS;
    while (kind < TEMPLATES && !text_is(lists[kind].method, self->method)) {
        kind++;
    }
    const char *cursor = json_get_text(self->params, "cursor");
    size_t start = cursor ? strtoul(cursor, NULL, 10) : 0;
    bool unknown = cursor && !text_is(cursor, cursor_at(self, kind, start));
    if (!refuse_if(self, unknown, "cursor", INVALID_PARAMS, "Unknown cursor.")) {
        send_page(self, kind, unknown ? 0 : start);
    }
}
