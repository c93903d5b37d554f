// Helpers of the schema tests. JSON is written with ' for ".
#ifndef TESTS_SCHEMA_FIXTURES_H
#define TESTS_SCHEMA_FIXTURES_H

#include "unit.h"

#include "schema/schema.h"

#include <string.h>

#define DRAFT_2019 "'$schema':'https://json-schema.org/draft/2019-09/schema'"
#define DRAFT_4 "'$schema':'http://json-schema.org/draft-04/schema#'"
#define DRAFT_6 "'$schema':'http://json-schema.org/draft-06/schema#'"
#define DRAFT_7 "'$schema':'http://json-schema.org/draft-07/schema#'"

static inline cJSON *parsed(const char *text) {
    char *json = arena_text(scratch, slice_of(text));
    for (char *quote = json; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    cJSON *value = json_read(scratch, slice_of(json));
    ck_assert_msg(value, "not JSON: %.300s", json);
    return value;
}

static inline schema_outcome validated(const cJSON *schema, const cJSON *value) {
    return schema_validate(scratch, schema, SCHEMA_2020_12, value);
}

#endif
