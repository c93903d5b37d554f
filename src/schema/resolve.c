// References. They lead into the same document or to a meta-schema; nothing is fetched.
#include "codec/uri.h"
#include "schema/document.h"

#include <string.h>

// The length of the scheme and the authority.
static size_t origin_length(const char *uri) {
    size_t len = uri_scheme(slice_of(uri)).len + 1;
    return text_starts(uri + len, "//") ? len + 2 + strcspn(uri + len + 2, "/?") : len;
}

static void drop_last_segment(buffer *uri, size_t origin) {
    while (uri->len > origin && uri->data[uri->len - 1] != '/') {
        uri->len--;
    }
}

const char *uri_against(arena *memory, const char *base, slice reference) {
    reference = slice_next(&reference, '#');
    if (!reference.len || uri_scheme(reference).len) {
        return reference.len ? arena_text(memory, reference) : base;
    }
    if (slice_starts(reference, "//")) {
        return arena_format(memory, "%.*s:%.*s", SLICE_ARG(uri_scheme(slice_of(base))),
                            SLICE_ARG(reference));
    }
    size_t origin = origin_length(base);
    buffer uri = {0};
    buffer_add(&uri, (slice){base, slice_starts(reference, "/") ? origin : strcspn(base, "?")});
    if (!slice_starts(reference, "?")) {
        drop_last_segment(&uri, origin);
    }
    if (uri.len == origin && !slice_starts(reference, "/")) {
        buffer_byte(&uri, '/');
    }
    while (reference.len) {
        slice whole = reference;
        slice segment = slice_next(&reference, '/');
        if (slice_is(segment, "..")) {
            uri.len -= uri.len > origin + 1;
            drop_last_segment(&uri, origin);
        } else if (!slice_is(segment, ".")) {
            buffer_add(&uri, slice_part(whole, 0, segment.len + 1));
        }
    }
    return buffer_finish(&uri, memory).data;
}

static void add_anchor(document *doc, node *schema, const char *name) {
    if (name) {
        table_put(&schema->scope->anchors, doc->memory, slice_of(name), schema);
    }
}

static void index_from(document *doc, node *schema) {
    slice uri = slice_of(schema->scope->root == schema ? schema->scope->uri : NULL);
    if (uri.len && !table_get(&doc->resources, uri)) {
        table_put(&doc->resources, doc->memory, uri, schema->scope);
    }
    const char *id = json_text(node_get(schema, schema->slot[KW_ID] ? KW_ID : KW_OLD_ID));
    const char *fragment = id ? strchr(id, '#') : NULL;
    add_anchor(doc, schema, fragment ? fragment + 1 : NULL);
    add_anchor(doc, schema, json_text(node_get(schema, KW_ANCHOR)));
    add_anchor(doc, schema, json_text(node_get(schema, KW_OLD_ANCHOR)));
    add_anchor(doc, schema, json_text(node_get(schema, KW_DYNAMIC_ANCHOR)));
    JSON_EACH (member, cJSON_IsObject(schema->json) ? schema->json : NULL) {
        const keyword *word = keyword_named(member->string, SCHEMA_OTHER_DIALECT);
        SUBSCHEMA_EACH (sub, word, member) {
            index_from(doc, node_in(doc, schema->scope, sub));
        }
    }
}

static void need_index(document *doc) {
    if (!doc->resources.count) {
        index_from(doc, doc->root);
    }
}

node *document_dynamic_anchor(document *doc, const resource *scope, const char *name) {
    need_index(doc);
    node *found = table_get(&scope->anchors, slice_of(name));
    return found && text_is(json_text(node_get(found, KW_DYNAMIC_ANCHOR)), name) ? found : NULL;
}

static char *percent_decoded(arena *memory, const char *text) {
    char *decoded = arena_text(memory, slice_of(text));
    char *out = decoded;
    for (; *text; text++) {
        long code = *text == '%' ? slice_hex((slice){text + 1, 2}, 2) : -1;
        *out++ = (char)(code < 0 ? *text : code);
        text += code < 0 ? 0 : 2;
    }
    *out = '\0';
    return decoded;
}

static const cJSON *child_named(document *doc, const cJSON *parent, const char *name) {
    if (cJSON_IsArray(parent)) {
        document_spend(doc, json_count(parent));
        return strchr(name, '/') ? NULL : json_at(parent, arena_format(doc->memory, "/%s", name));
    }
    member_index *members = table_get(&doc->objects, address_key(&parent));
    if (!members) {
        members = ARENA_NEW(doc->memory, member_index);
        *members = members_of(doc->memory, parent);
        table_put(&doc->objects, doc->memory, address_key(&members->object), members);
    }
    return member_named(members, name);
}

static node *follow_pointer(document *doc, resource *scope, const char *pointer) {
    const cJSON *at = scope->root->json;
    while (at && *pointer) {
        if (cJSON_IsString(child_named(doc, at, id_keyword(scope->dialect)))) {
            scope = node_in(doc, scope, at)->scope;
        }
        at = child_named(doc, at, json_pointer_next(doc->memory, &pointer));
    }
    return cJSON_IsObject(at) || cJSON_IsBool(at) ? node_in(doc, scope, at) : NULL;
}

static node *meta_schema(document *doc, const char *uri) {
    cJSON *json = json_build(doc->memory, "{'$schema':%s}", uri);
    resource *scope = ARENA_NEW(doc->memory, resource);
    *scope = (resource){.uri = uri, .dialect = schema_dialect_of(json, SCHEMA_OTHER_DIALECT)};
    node *meta = node_in(doc, scope, json);
    meta->meta = true;
    return scope->dialect == SCHEMA_OTHER_DIALECT ? NULL : meta;
}

node *document_resolve(document *doc, resource *scope, const char *reference, dead_end *why) {
    const char *hash = reference + strcspn(reference, "#");
    const char *fragment = percent_decoded(doc->memory, *hash ? hash + 1 : hash);
    const char *uri = uri_against(doc->memory, scope->uri, slice_of(reference));
    if (hash != reference) {
        need_index(doc);
        scope = table_get(&doc->resources, slice_of(uri));
    }
    node *found = NULL;
    if (!scope) {
        found = *fragment ? NULL : meta_schema(doc, uri);
    } else if (!*fragment || *fragment == '/') {
        found = follow_pointer(doc, scope, fragment);
    } else {
        need_index(doc);
        found = table_get(&scope->anchors, slice_of(fragment));
    }
    if (!found && why) {
        why->dangles = scope != NULL;
        why->message = arena_format(doc->memory, "the reference \"%.200s\" %s", reference,
                                    scope ? "leads to no schema in this document"
                                          : "leads to another document, which is not fetched");
    }
    return found;
}

node *node_target(document *doc, node *schema, keyword_id id) {
    if (!schema->resolved[id == KW_REF]) {
        schema->resolved[id == KW_REF] = true;
        schema->targets[id == KW_REF] =
            document_resolve(doc, schema->scope, json_text(node_get(schema, id)), NULL);
    }
    return schema->targets[id == KW_REF];
}
