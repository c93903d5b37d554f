#include "schema/gather.h"

#include "schema/pattern.h"

constexpr int MOST_PARTS = 256;

static void add_schema(document *doc, nodes *list, const node *parent, const cJSON *subschema) {
    if (subschema) {
        LIST_ADD(doc->memory, *list, node_in(doc, parent->scope, subschema));
    }
}

static void gather_in(gathering *g, const node *parent, const cJSON *subschema) {
    if (subschema) {
        gather(g, node_in(g->doc, parent->scope, subschema));
    }
}

void gather(gathering *g, node *schema) {
    if (!schema || g->parts.count >= MOST_PARTS ||
        !document_spend(g->doc, 1 + g->parts.count / 8)) {
        return;
    }
    PART_EACH (part, g->parts) {
        if (part == schema) {
            return;
        }
    }
    LIST_ADD(g->doc->memory, g->parts, schema);
    static const keyword_id references[] = {KW_REF, KW_DYNAMIC_REF};
    static const keyword_id choices[] = {KW_ANY_OF, KW_ONE_OF};
    for (size_t i = 0; i < 2; i++) {
        if (node_get(schema, references[i])) {
            gather(g, node_target(g->doc, schema, references[i]));
        }
        if (node_get(schema, choices[i])) {
            gather_in(g, schema, g->choose(g->context, schema, choices[i]));
        }
    }
    JSON_EACH (branch, node_get(schema, KW_ALL_OF)) {
        gather_in(g, schema, branch);
    }
    if (node_get(schema, KW_IF)) {
        const cJSON *condition = g->choose(g->context, schema, KW_IF);
        gather_in(g, schema, condition);
        gather_in(g, schema, node_get(schema, condition ? KW_THEN : KW_ELSE));
    }
}

// With nothing else to go by, what a part asks of unevaluated children.
static nodes or_unevaluated(document *doc, nodes found, nodes parts, keyword_id id) {
    PART_EACH (part, parts) {
        add_schema(doc, &found, part, found.count ? NULL : node_get(part, id));
    }
    return found;
}

nodes member_schemas(document *doc, nodes parts, const char *name) {
    nodes found = {0};
    document_spend(doc, parts.count);
    PART_EACH (part, parts) {
        size_t before = found.count;
        add_schema(doc, &found, part, member_named(&part->properties, name));
        JSON_EACH (entry, node_get(part, KW_PATTERN_PROPERTIES)) {
            if (pattern_search(doc, entry->string, name, NULL) == PATTERN_MATCHES) {
                add_schema(doc, &found, part, entry);
            }
        }
        if (found.count == before) {
            add_schema(doc, &found, part, node_get(part, KW_ADDITIONAL_PROPERTIES));
        }
    }
    return or_unevaluated(doc, found, parts, KW_UNEVALUATED_PROPERTIES);
}

nodes item_schemas(document *doc, nodes parts, size_t index) {
    nodes found = {0};
    PART_EACH (part, parts) {
        const cJSON *positional = node_first_positional(part);
        for (size_t i = 0; positional && i < index; i++) {
            positional = positional->next;
        }
        add_schema(doc, &found, part, positional ? positional : node_other_items(part));
    }
    return or_unevaluated(doc, found, parts, KW_UNEVALUATED_ITEMS);
}

const cJSON *parts_get(nodes parts, keyword_id id) {
    PART_EACH (part, parts) {
        if (node_get(part, id)) {
            return node_get(part, id);
        }
    }
    return NULL;
}

size_t parts_least(nodes parts, keyword_id id) {
    size_t least = 0;
    PART_EACH (part, parts) {
        size_t bound = node_count(part, id, 0);
        least = bound > least ? bound : least;
    }
    return least;
}

size_t parts_most(nodes parts, keyword_id id) {
    size_t most = SIZE_MAX;
    PART_EACH (part, parts) {
        size_t bound = node_count(part, id, SIZE_MAX);
        most = bound < most ? bound : most;
    }
    return most;
}

bool parts_admit(document *doc, nodes parts, const cJSON *value) {
    PART_EACH (part, parts) {
        if (node_fit(doc, part, value) != FITS) {
            return false;
        }
    }
    return true;
}
