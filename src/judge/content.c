// Content blocks and the contents of resources.
#include "codec/base64.h"
#include "codec/media_type.h"
#include "codec/uri.h"
#include "judge/capabilities.h"
#include "judge/checks.h"

#include <string.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"
#define NUL_IN_A_TREE "\xC0\x80"

void check_base64(hearing *on, const char *rule, const cJSON *value) {
    slice text = slice_of(json_text(value));
    base64_form form = base64_decode(NULL, text);
    if (form == BASE64_LOOSE) {
        hearing_report(on, rule, GRADE_DOUBTFUL, value,
                       "is unpadded, wrapped or URL-safe Base64, which strict decoders refuse");
    } else {
        hearing_require(on, rule, form == BASE64_CANONICAL, value,
                        slice_starts(text, "data:") ? "is a data: URI, not bare Base64"
                                                    : "is not Base64");
    }
}

// Only the page on prompts demands a valid type; elsewhere the schema asks for a string.
void check_media_type(hearing *on, const char *rule, const cJSON *value) {
    slice text = slice_of(json_text(value));
    if (media_type_valid(slice_trim(slice_next(&text, ';')))) {
        hearing_held(on, rule);
    } else {
        hearing_report(on, rule, text_is(on->method, "prompts/get") ? GRADE_BROKEN : GRADE_DOUBTFUL,
                       value, "is not a MIME type of the form type/subtype");
    }
}

typedef bool text_test(const char *text, const char *context);

static bool any_string(const cJSON *value, text_test *test, const char *context) {
    JSON_EACH (child, value) {
        if (any_string(child, test, context)) {
            return true;
        }
    }
    return cJSON_IsString(value) && test(json_text(value), context);
}

static bool spoils_uri(const char *argument, const char *uri) {
    slice text = slice_of(argument);
    return uri_span(text, URI_UNRESERVED URI_SUB_DELIMS "/") < text.len && strstr(uri, argument);
}

void check_resource_uri(hearing *on, const char *rule, const cJSON *value) {
    const char *uri = json_text(value);
    const cJSON *arguments = json_get(on->params, "arguments");
    if (uri_valid(slice_of(uri))) {
        hearing_held(on, rule);
    } else if (text_is(json_get_text(on->params, "uri"), uri) ||
               any_string(arguments, text_is, uri)) {
        hearing_report(on, rule, GRADE_UNDECIDED, value, "is no URI, but repeats the request");
    } else if (any_string(arguments, spoils_uri, uri)) {
        hearing_report(on, rule, GRADE_DOUBTFUL, value,
                       "is not an RFC 3986 URI: an argument went into it unescaped");
    } else {
        hearing_report(on, rule, GRADE_BROKEN, value, "is not an RFC 3986 URI: %s",
                       uri_scheme(slice_of(uri)).len
                           ? "it has a bad host or port, or a character that needs an escape"
                           : "it has no scheme");
    }
}

// U+FFFD itself, or a lone surrogate, which a server may rightly turn into it.
static bool invites_replacement(const char *text, const char *) {
    for (const char *c = strchr(text, '\xED'); c; c = strchr(c + 1, '\xED')) {
        if ((unsigned char)c[1] >= 0xA0) {
            return true;
        }
    }
    return strstr(text, REPLACEMENT_CHARACTER);
}

void check_readable_text(hearing *on, const char *, const cJSON *value) {
    bool damaged = strstr(json_text(value), REPLACEMENT_CHARACTER) &&
                   !any_string(on->params, invites_replacement, NULL);
    hearing_require(on, "advice.text.replacement-character", !damaged, value,
                    "holds U+FFFD, the mark of bytes that were decoded wrongly or in pieces");
}

void check_text_or_blob(hearing *on, const char *rule, const cJSON *value) {
    const cJSON *text = json_get(value, "text");
    const cJSON *blob = json_get(value, "blob");
    if (cJSON_IsString(text) && cJSON_IsString(blob)) {
        hearing_report(on, rule, GRADE_DOUBTFUL, value, "has both text and blob");
    } else if (!text && !blob) {
        hearing_report(on, rule, GRADE_BROKEN, value, "has neither text nor blob");
    } else if (!cJSON_IsString(text) && !cJSON_IsString(blob)) {
        hearing_mismatch(on, rule, text ? text : blob, NULL, "a string");
    }
}

static bool is_binary_type(slice type) {
    return slice_among_nocase(
        slice_trim(slice_next(&type, ';')),
        "image/png image/jpeg image/gif image/webp audio/wav audio/mpeg audio/ogg video/mp4 "
        "video/webm application/pdf application/zip application/gzip");
}

void check_encoding(hearing *on, const char *rule, const cJSON *value) {
    const cJSON *blob = json_get(value, "blob");
    const cJSON *text = json_get(value, "text");
    if (cJSON_IsString(blob)) {
        check_base64(on, rule, blob);
        return;
    }
    if (!cJSON_IsString(text)) {
        return;
    }
    slice type = slice_of(json_get_text(value, "mimeType"));
    bool binary = is_binary_type(type);
    // The generic type is also what servers give to text files that they do not recognise.
    bool raw =
        (binary || media_type_is(type, "application/octet-stream")) &&
        (strstr(json_text(text), NUL_IN_A_TREE) || strstr(json_text(text), REPLACEMENT_CHARACTER));
    if (raw || binary) {
        hearing_report(on, rule, raw && binary ? GRADE_BROKEN : GRADE_DOUBTFUL, text,
                       "carries contents of a binary MIME type, which belong in blob as Base64");
    } else {
        check_readable_text(on, rule, text);
    }
}

void check_embedded_by_tool(hearing *on, const char *, const cJSON *value) {
    const cJSON *declared = on->by->server_capabilities;
    if (declared && text_is(on->method, "tools/call") && hearing_since(on, REVISION_2025_06_18)) {
        hearing_require(on, "tools.embedded.resources-capability",
                        capability_declared(declared, "resources", NULL), value,
                        "embeds a resource, but the server does not declare resources");
    }
}

void check_text_copy(hearing *on, const char *rule, const cJSON *value) {
    const cJSON *structured = json_get(value, "structuredContent");
    if (!structured || !hearing_since(on, REVISION_2025_06_18) ||
        cJSON_IsTrue(json_get(value, "isError"))) {
        return;
    }
    if (json_is_partial(structured)) {
        hearing_report(on, rule, GRADE_UNDECIDED, structured, "has too many values to compare");
        return;
    }
    bool copied = false;
    JSON_EACH (block, json_get(value, "content")) {
        if (!copied && text_is(json_get_text(block, "type"), "text")) {
            json_document copy =
                json_parse(hearing_scratch(on), slice_of(json_get_text(block, "text")));
            copied = json_flawed(&copy, JSON_PRUNED) ||
                     (json_well_formed(&copy) && json_equal(copy.value, structured));
        }
    }
    hearing_require(on, rule, copied, structured,
                    "is not repeated as JSON in a text block, for clients that read only content");
}
