#include "schema/keywords.h"

#include <string.h>

constexpr int NEWEST = 1U << SCHEMA_2020_12;
constexpr int ONLY_2019 = 1U << SCHEMA_2019_09;
constexpr int ONLY_4 = 1U << SCHEMA_DRAFT_4;
constexpr int SINCE_2019 = NEWEST | ONLY_2019;
constexpr int SINCE_7 = SINCE_2019 | 1U << SCHEMA_DRAFT_7;
constexpr int SINCE_6 = SINCE_7 | 1U << SCHEMA_DRAFT_6;
constexpr int ALL = SINCE_6 | ONLY_4;
constexpr int UNTIL_2019 = ALL - NEWEST;

#define KEYWORD_ROW(id, name, form, dialects, types) {name, KW_##id, FORM_##form, dialects, types},
static const keyword keywords[] = {KEYWORDS(KEYWORD_ROW)};

const keyword *keyword_named(const char *name, schema_dialect dialect) {
    size_t first = 0;
    for (size_t end = KW_COUNT; first < end;) {
        size_t middle = (first + end) / 2;
        const char *other = keywords[middle].name;
        if (other[0] != name[0] ? other[0] < name[0] : strcmp(other, name) < 0) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    for (; first < KW_COUNT && strcmp(keywords[first].name, name) == 0; first++) {
        if (dialect == SCHEMA_OTHER_DIALECT || keywords[first].dialects & 1U << dialect) {
            return &keywords[first];
        }
    }
    return NULL;
}

static bool is_anchor(const char *text) {
    static const char characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
                                     "0123456789-.";
    return text && *text && !strchr("0123456789-.", *text) && !text[strspn(text, characters)];
}

static int sign_of(const cJSON *number) {
    static const cJSON zero = {.type = cJSON_Number, .valuestring = "0"};
    return json_compare_numbers(number, &zero);
}

bool keyword_accepts(const keyword *word, const cJSON *value) {
    bool schema = value->type & (cJSON_Object | cJSON_True | cJSON_False);
    bool list = value->type == cJSON_Array && value->child;
    switch (word->form) {
    case FORM_ANY:
        return true;
    case FORM_STRING:
        return cJSON_IsString(value);
    case FORM_BOOLEAN:
        return cJSON_IsBool(value);
    case FORM_NUMBER:
        return cJSON_IsNumber(value);
    case FORM_POSITIVE:
        return cJSON_IsNumber(value) && sign_of(value) > 0;
    case FORM_COUNT:
        return json_is_integer(value) && sign_of(value) >= 0;
    case FORM_ARRAY:
    case FORM_NAMES:
        return cJSON_IsArray(value);
    case FORM_ANCHOR:
        return is_anchor(json_text(value));
    case FORM_TYPES:
        return types_named(value) != 0;
    case FORM_SCHEMA:
        return schema;
    case FORM_SCHEMA_LIST:
        return list;
    case FORM_SCHEMA_OR_LIST:
        return schema || list;
    default:
        return cJSON_IsObject(value);
    }
}

const cJSON *subschema_after(const keyword *word, const cJSON *value, const cJSON *previous) {
    if (!word || word->form < FORM_SCHEMA || !keyword_accepts(word, value)) {
        return NULL;
    }
    if (word->form == FORM_SCHEMA || (word->form == FORM_SCHEMA_OR_LIST && !cJSON_IsArray(value))) {
        return previous ? NULL : value;
    }
    const cJSON *next = previous ? previous->next : value->child;
    while (next && word->form == FORM_SCHEMA_OR_NAMES_MAP && cJSON_IsArray(next)) {
        next = next->next;
    }
    return next;
}

const char *id_keyword(schema_dialect dialect) {
    return keywords[dialect == SCHEMA_DRAFT_4 ? KW_OLD_ID : KW_ID].name;
}

unsigned type_of(const cJSON *value) {
    switch (value->type) {
    case cJSON_String:
        return TYPE_STRING;
    case cJSON_Number:
        return json_is_integer(value) ? TYPE_INTEGER : TYPE_FRACTION;
    case cJSON_True:
    case cJSON_False:
        return TYPE_BOOLEAN;
    case cJSON_Object:
        return TYPE_OBJECT;
    case cJSON_Array:
        return TYPE_ARRAY;
    default:
        return TYPE_NULL;
    }
}

static unsigned type_named(const char *name) {
    static const struct {
        const char *name;
        unsigned types;
    } known[] = {{"string", TYPE_STRING}, {"object", TYPE_OBJECT},   {"integer", TYPE_INTEGER},
                 {"number", TYPE_NUMBER}, {"boolean", TYPE_BOOLEAN}, {"array", TYPE_ARRAY},
                 {"null", TYPE_NULL}};
    for (size_t i = 0; i < COUNT(known); i++) {
        if (text_is(name, known[i].name)) {
            return known[i].types;
        }
    }
    return 0;
}

unsigned types_named(const cJSON *type) {
    if (!cJSON_IsArray(type)) {
        return type_named(json_text(type));
    }
    unsigned types = 0;
    JSON_EACH (name, type) {
        unsigned named = type_named(json_text(name));
        if (!named) {
            return 0;
        }
        types |= named;
    }
    return types;
}

schema_dialect schema_dialect_of(const cJSON *schema, schema_dialect fallback) {
    static const char *const addresses[] = {
        [SCHEMA_2020_12] = "//json-schema.org/draft/2020-12/schema",
        [SCHEMA_2019_09] = "//json-schema.org/draft/2019-09/schema",
        [SCHEMA_DRAFT_7] = "//json-schema.org/draft-07/schema",
        [SCHEMA_DRAFT_6] = "//json-schema.org/draft-06/schema",
        [SCHEMA_DRAFT_4] = "//json-schema.org/draft-04/schema",
    };
    const char *named = json_get_text(schema, "$schema");
    if (!named) {
        return fallback;
    }
    // Either scheme, with or without the empty fragment: all four spellings are in use.
    slice uri = slice_of(named);
    slice scheme = slice_next(&uri, ':');
    uri.len -= slice_ends(uri, "#");
    schema_dialect dialect = 0;
    while (dialect < SCHEMA_OTHER_DIALECT && !slice_is(uri, addresses[dialect])) {
        dialect++;
    }
    return slice_among_nocase(scheme, "http https") ? dialect : SCHEMA_OTHER_DIALECT;
}
