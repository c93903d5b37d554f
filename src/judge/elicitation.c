// Links and secrets in elicitations.
#include "codec/uri.h"
#include "judge/checks.h"
#include "judge/secrecy.h"

static void judge_wording(hearing *on, const char *rule, const cJSON *wording) {
    slice text = slice_of(json_text(wording));
    if (slice_contains(text, "https://") || slice_contains(text, "http://")) {
        hearing_report(on, rule, GRADE_NOTE, wording,
                       "holds a URL; one that the user is to open belongs in URL mode");
    } else {
        hearing_held(on, rule);
    }
}

void check_no_links(hearing *on, const char *rule, const cJSON *value) {
    if (!hearing_since(on, REVISION_2025_11_25)) {
        return;
    }
    judge_wording(on, rule, json_get(value, "message"));
    JSON_EACH (field, json_get(json_get(value, "requestedSchema"), "properties")) {
        // The description of a field for a URL may well give an example.
        if (!text_is(json_get_text(field, "format"), "uri")) {
            judge_wording(on, rule, json_get(field, "title"));
            judge_wording(on, rule, json_get(field, "description"));
        }
    }
}

// A switch or a choice, such as which key to use, is no place to type a secret.
void check_no_secrets(hearing *on, const char *rule, const cJSON *value) {
    hearing_held(on, rule);
    JSON_EACH (field, json_get(json_get(value, "requestedSchema"), "properties")) {
        bool free_text = text_is(json_get_text(field, "type"), "string") &&
                         !json_get(field, "enum") && !json_get(field, "oneOf");
        secrecy named = secrecy_in_title(hearing_scratch(on), json_get_text(field, "title"))
                            ? SECRECY_PLAIN
                            : secrecy_of(hearing_scratch(on), field->string);
        if (free_text && named != SECRECY_NONE) {
            hearing_report(on, rule, named == SECRECY_PLAIN ? GRADE_DOUBTFUL : GRADE_NOTE, field,
                           "has the name or title of a secret, which a form may not ask for");
        }
    }
}

void check_elicitation_url(hearing *on, const char *rule, const cJSON *value) {
    slice url = slice_of(json_text(value));
    bool secure = slice_is_nocase(uri_scheme(url), "https");
    bool web = secure || slice_is_nocase(uri_scheme(url), "http");
    if (hearing_require(on, rule, uri_valid(url) && (!web || uri_host(url).len), value,
                        "is not a valid URL")) {
        hearing_require(on, "elicitation.url.https", secure || uri_host_is_loopback(uri_host(url)),
                        value, "does not use HTTPS");
    }
}

void check_elicitation_ids(hearing *on, const char *rule, const cJSON *value) {
    JSON_EACH (elicitation, value) {
        hearing_require(on, rule, json_get_text(elicitation, "elicitationId"), elicitation,
                        "has no string elicitationId");
    }
}
