// What the shape language cannot say. A line names a check as `!name`; it runs on a value whose
// structure is sound.
#ifndef JUDGE_CHECKS_H
#define JUDGE_CHECKS_H

#include "judge/hearing.h"

typedef void shape_check(hearing *on, const char *rule, const cJSON *value);

// NULL for an unknown name.
shape_check *check_named(slice name);

// content.c
shape_check check_base64, check_embedded_by_tool, check_encoding, check_media_type,
    check_readable_text, check_resource_uri, check_text_copy, check_text_or_blob;
// elicitation.c
shape_check check_elicitation_ids, check_elicitation_url, check_no_links, check_no_secrets;
// meta.c
shape_check check_extension_ids, check_meta_keys;
// sampling.c
shape_check check_tool_results;
// tools.c
shape_check check_json_schema, check_mirrors, check_property_schemas, check_tool_name;

// That `value` satisfies the outputSchema of `tool`.
void check_output(hearing *on, const char *rule, const cJSON *tool, const cJSON *value);

#endif
