// Checks on what the client sent. None uses src/schema, so that a mistake there cannot hide by
// being made on both sides.
#include "codec/utf8.h"
#include "hook.h"
#include "offer.h"

#include <ctype.h>
#include <string.h>

static bool has_type(const cJSON *value, const cJSON *type) {
    JSON_EACH (choice, type) {
        if (has_type(value, choice)) {
            return true;
        }
    }
    const char *name = json_text(type);
    if (cJSON_IsNumber(value)) {
        return text_is(name, "number") || (text_is(name, "integer") && json_is_integer(value));
    }
    return text_is(name, cJSON_IsString(value)   ? "string"
                         : cJSON_IsObject(value) ? "object"
                         : cJSON_IsArray(value)  ? "array"
                         : cJSON_IsBool(value)   ? "boolean"
                                                 : "null");
}

static bool has_members(const cJSON *object, const cJSON *names) {
    JSON_EACH (name, names) {
        if (!json_get(object, name->valuestring)) {
            return false;
        }
    }
    return true;
}

static bool object_fits(call *self, const cJSON *schema, const cJSON *object) {
    JSON_EACH (member, object) {
        const cJSON *own = json_get(json_get(schema, "properties"), member->string);
        const cJSON *needs = json_get(json_get(schema, "dependentRequired"), member->string);
        if (!schema_fits(self, own ? own : json_get(schema, "additionalProperties"), member) ||
            (!has_members(object, needs) && duty(self, "2020-12"))) {
            return false;
        }
    }
    return has_members(object, json_get(schema, "required"));
}

static bool array_fits(call *self, const cJSON *schema, const cJSON *array) {
    const cJSON *prefix = json_first(json_get(schema, "prefixItems"));
    JSON_EACH (item, array) {
        if (prefix ? !schema_fits(self, prefix, item) && duty(self, "2020-12")
                   : !schema_fits(self, json_get(schema, "items"), item)) {
            return false;
        }
        prefix = prefix ? prefix->next : NULL;
    }
    return true;
}

static bool is_among(const cJSON *value, const cJSON *choices) {
    JSON_EACH (choice, choices) {
        if (json_equal(choice, value)) {
            return true;
        }
    }
    return !choices;
}

bool schema_fits(call *self, const cJSON *schema, const cJSON *value) {
    if (!cJSON_IsObject(schema)) {
        return !cJSON_IsFalse(schema);
    }
    const cJSON *type = json_get(schema, "type");
    if (!value || (type && !has_type(value, type)) ||
        (!is_among(value, json_get(schema, "enum")) && duty(self, "enum"))) {
        return false;
    }
    if (cJSON_IsNumber(value)) {
        const cJSON *least = json_get(schema, "minimum");
        const cJSON *most = json_get(schema, "maximum");
        return (!least || json_compare_numbers(value, least) >= 0) &&
               (!most || json_compare_numbers(value, most) <= 0 || !duty(self, "maximum"));
    }
    if (cJSON_IsString(value)) {
        const cJSON *most = json_get(schema, "maxLength");
        return !most || (double)utf8_length(value->valuestring) <= most->valuedouble;
    }
    return cJSON_IsObject(value) ? object_fits(self, schema, value)
                                 : array_fits(self, schema, value);
}

bool uri_is_valid(const char *uri) {
    if (!uri || !isalpha((unsigned char)*uri)) {
        return false;
    }
    while (isalnum((unsigned char)*uri) || (*uri && strchr("+-.", *uri))) {
        uri++;
    }
    for (const char *at = uri; *at; at++) {
        bool escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        if (!escape && !isalnum((unsigned char)*at) && !strchr("-._~:/?#[]@!$&'()*+,;=", *at)) {
            return false;
        }
    }
    return *uri == ':';
}
