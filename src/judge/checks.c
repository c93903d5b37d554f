// The table of checks, and those that look at one small value.
#include "judge/checks.h"

#include "codec/uri.h"
#include "codec/uri_template.h"
#include "judge/syntax.h"

static void check_fraction(hearing *on, const char *rule, const cJSON *value) {
    hearing_require(on, rule, value->valuedouble >= 0 && value->valuedouble <= 1, value,
                    "is not between 0 and 1");
}

static void check_not_negative(hearing *on, const char *rule, const cJSON *value) {
    hearing_require(on, rule, value->valuedouble >= 0, value, "is negative");
}

static void check_not_empty(hearing *on, const char *rule, const cJSON *value) {
    if (!json_first(value)) {
        hearing_report(on, rule, GRADE_DOUBTFUL, value,
                       "is empty, which leaves a client nothing to act on");
    }
}

static void check_at_most_100(hearing *on, const char *rule, const cJSON *value) {
    hearing_require(on, rule, json_count(value) <= 100, value, "has more than 100 values");
}

// What a server of both eras adds to every result is no content.
static void check_empty_result(hearing *on, const char *rule, const cJSON *value) {
    JSON_EACH (member, value) {
        hearing_require(on, rule, text_among(member->string, "_meta resultType ttlMs cacheScope"),
                        member, "does not belong in an empty result");
    }
}

// Only an annotation of the schema says that this is a URI.
static void check_url(hearing *on, const char *rule, const cJSON *value) {
    if (!uri_valid(slice_of(json_text(value)))) {
        hearing_report(on, rule, GRADE_DOUBTFUL, value, "is not a URI");
    }
}

static void check_icon_source(hearing *on, const char *rule, const cJSON *value) {
    slice source = slice_of(json_text(value));
    if (!uri_valid(source)) {
        // Browsers take unescaped SVG after data:.
        bool inline_image = slice_is_nocase(uri_scheme(source), "data");
        hearing_report(on, rule, inline_image ? GRADE_DOUBTFUL : GRADE_BROKEN, value,
                       "is not an RFC 3986 URI");
    }
}

static void check_icon_sizes(hearing *on, const char *rule, const cJSON *value) {
    JSON_EACH (size, value) {
        hearing_require(on, rule, syntax_icon_size(slice_of(json_text(size))), size,
                        "is neither a size such as 48x48 nor \"any\"");
    }
}

static void check_timestamp(hearing *on, const char *rule, const cJSON *value) {
    hearing_require(on, rule, syntax_timestamp(slice_of(json_text(value))), value,
                    "is not an ISO 8601 timestamp");
}

static void check_uri_template(hearing *on, const char *rule, const cJSON *value) {
    hearing_require(on, rule, uri_template_valid(slice_of(json_text(value))), value,
                    "is not an RFC 6570 URI template");
}

shape_check *check_named(slice name) {
    static const struct {
        const char *name;
        shape_check *run;
    } checks[] = {
        {"at-most-100", check_at_most_100},
        {"base64", check_base64},
        {"elicitation-ids", check_elicitation_ids},
        {"elicitation-url", check_elicitation_url},
        {"embedded-by-tool", check_embedded_by_tool},
        {"empty-result", check_empty_result},
        {"encoding", check_encoding},
        {"extension-ids", check_extension_ids},
        {"fraction", check_fraction},
        {"icon-sizes", check_icon_sizes},
        {"icon-source", check_icon_source},
        {"json-schema", check_json_schema},
        {"media-type", check_media_type},
        {"meta-keys", check_meta_keys},
        {"mirrors", check_mirrors},
        {"no-links", check_no_links},
        {"no-secrets", check_no_secrets},
        {"not-empty", check_not_empty},
        {"not-negative", check_not_negative},
        {"property-schemas", check_property_schemas},
        {"readable-text", check_readable_text},
        {"resource-uri", check_resource_uri},
        {"text-copy", check_text_copy},
        {"text-or-blob", check_text_or_blob},
        {"timestamp", check_timestamp},
        {"tool-name", check_tool_name},
        {"tool-results", check_tool_results},
        {"uri-template", check_uri_template},
        {"url", check_url},
    };
    for (size_t i = 0; i < COUNT(checks); i++) {
        if (slice_is(name, checks[i].name)) {
            return checks[i].run;
        }
    }
    return NULL;
}
