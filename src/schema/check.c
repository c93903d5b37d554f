// Whether a schema is valid: what the meta-schemas say, from the keyword table.
#include "schema/pattern.h"
#include "schema/validate.h"

#include <string.h>

typedef struct {
    arena *memory;
    document *doc; // NULL when references and patterns do not matter
    schema_outcome outcome;
} checker;

static const char *const form_names[] = {
    [FORM_STRING] = "a string",
    [FORM_BOOLEAN] = "a boolean",
    [FORM_NUMBER] = "a number",
    [FORM_POSITIVE] = "a number above 0",
    [FORM_COUNT] = "an integer of 0 or more",
    [FORM_ARRAY] = "an array",
    [FORM_ANCHOR] = "a name of letters, digits and -._ that starts with a letter or _",
    [FORM_TYPES] = "string, number, integer, boolean, object, array or null, or an array of those",
    [FORM_NAMES] = "an array of strings",
    [FORM_NAMES_MAP] = "an object of arrays of strings",
    [FORM_BOOLEAN_MAP] = "an object of booleans",
    [FORM_SCHEMA] = "a schema (an object or a boolean)",
    [FORM_SCHEMA_LIST] = "a non-empty array of schemas",
    [FORM_SCHEMA_OR_LIST] = "a schema or a non-empty array of schemas",
    [FORM_SCHEMA_MAP] = "an object of schemas",
    [FORM_SCHEMA_OR_NAMES_MAP] = "an object of schemas or arrays of strings",
};

static bool reject(checker *c, const cJSON *at, const char *why) {
    c->outcome = (schema_outcome){SCHEMA_NO, at, why};
    return false;
}

// Keeps the first doubt of the weightier kind.
static void doubt(checker *c, bool unusable, const cJSON *at, const char *why) {
    if (c->outcome.answer == SCHEMA_YES || (unusable && c->outcome.answer == SCHEMA_UNDECIDED)) {
        c->outcome = (schema_outcome){unusable ? SCHEMA_UNUSABLE : SCHEMA_UNDECIDED, at,
                                      arena_text(c->memory, slice_of(why))};
    }
}

static bool reject_form(checker *c, const keyword *word, const cJSON *at) {
    const char *hint = word->id == KW_ITEMS && cJSON_IsArray(at)
                           ? "; in 2020-12 the array form is \"prefixItems\""
                           : "";
    return reject(c, at,
                  arena_format(c->memory, "\"%s\" must be %s; found %.60s%s", word->name,
                               form_names[word->form],
                               at->child ? json_kind(at) : json_print(c->memory, at), hint));
}

static bool check_names(checker *c, const keyword *word, const cJSON *names) {
    if (!cJSON_IsArray(names)) {
        return reject_form(c, word, names);
    }
    JSON_EACH (name, names) {
        if (!cJSON_IsString(name)) {
            return reject_form(c, word, name);
        }
    }
    const cJSON *repeat = first_repeat(names);
    return !repeat || reject(c, repeat,
                             arena_format(c->memory, "\"%s\" holds \"%.60s\" twice", word->name,
                                          repeat->valuestring));
}

// All of a keyword's value but its subschemas.
static bool check_form(checker *c, const keyword *word, const cJSON *value,
                       schema_dialect dialect) {
    if (!keyword_accepts(word, value)) {
        return reject_form(c, word, value);
    }
    if (word->form == FORM_NAMES || (word->form == FORM_TYPES && cJSON_IsArray(value))) {
        return check_names(c, word, value);
    }
    if (word->id == KW_ID && dialect <= SCHEMA_2019_09) {
        const char *hash = strchr(value->valuestring, '#');
        return !hash || !hash[1] ||
               reject(c, value,
                      "\"$id\" must have no fragment since 2019-09; \"$anchor\" names a subschema");
    }
    JSON_EACH (entry, value) {
        bool names = word->form == FORM_NAMES_MAP ||
                     (word->form == FORM_SCHEMA_OR_NAMES_MAP && cJSON_IsArray(entry));
        if (names && !check_names(c, word, entry)) {
            return false;
        }
        if (word->form == FORM_BOOLEAN_MAP && !cJSON_IsBool(entry)) {
            return reject_form(c, word, entry);
        }
    }
    return true;
}

static void try_pattern(checker *c, const cJSON *at, const char *pattern) {
    if (!pattern_compiles(c->doc, pattern)) {
        doubt(c, pattern_is_malformed(c->doc, pattern), at,
              unreadable_pattern(c->doc->memory, pattern));
    }
}

// What the meta-schema lets pass but a validator cannot use.
static void check_use(checker *c, resource *scope, const keyword *word, const cJSON *value) {
    dead_end why = {0};
    if (word->id == KW_REF || word->id == KW_DYNAMIC_REF) {
        if (!document_spend(c->doc, 1)) {
            doubt(c, false, value, "following its references is over the budget of steps");
        } else if (!document_resolve(c->doc, scope, value->valuestring, &why)) {
            doubt(c, why.dangles, value, why.message);
        }
    } else if (word->id == KW_PATTERN) {
        try_pattern(c, value, value->valuestring);
    } else if (word->id == KW_PATTERN_PROPERTIES) {
        JSON_EACH (entry, value) {
            try_pattern(c, entry, entry->string);
        }
    }
}

static bool check_schema(checker *c, const cJSON *schema, resource *scope, schema_dialect dialect) {
    if (!cJSON_IsObject(schema)) {
        return cJSON_IsBool(schema) ||
               reject(c, schema,
                      arena_format(c->memory, "a schema must be an object or a boolean; found %s",
                                   json_kind(schema)));
    }
    if (c->doc && json_get_text(schema, id_keyword(dialect))) {
        scope = node_in(c->doc, scope, schema)->scope;
        dialect = scope->dialect;
    }
    if (dialect == SCHEMA_OTHER_DIALECT) {
        doubt(c, false, schema, other_dialect);
        return true;
    }
    JSON_EACH (member, schema) {
        const keyword *word = keyword_named(member->string, dialect);
        if (word && !check_form(c, word, member, dialect)) {
            return false;
        }
        if (word && c->doc && c->outcome.answer != SCHEMA_UNUSABLE) {
            check_use(c, scope, word, member);
        }
        SUBSCHEMA_EACH (sub, word, member) {
            if (!check_schema(c, sub, scope, dialect)) {
                return false;
            }
        }
    }
    return true;
}

schema_outcome fits_meta_schema(arena *memory, const cJSON *value, schema_dialect dialect) {
    checker c = {.memory = memory};
    check_schema(&c, value, NULL, dialect);
    return c.outcome;
}

schema_outcome schema_check(arena *memory, const cJSON *schema, schema_dialect fallback) {
    document doc;
    document_open(&doc, schema, schema_dialect_of(schema, fallback));
    checker c = {.memory = memory, .doc = &doc};
    check_schema(&c, schema, doc.root->scope, doc.root->scope->dialect);
    document_close(&doc);
    return c.outcome; // NOLINT(clang-analyzer-core.StackAddressEscape): it points into `schema`
}
