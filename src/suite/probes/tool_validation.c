// Calls a tool with arguments that break its own schema in one way.
#include "suite/probes/probes.h"

constexpr int COUNTEREXAMPLES = 64;

#define KEYWORDS_OF_2020_12                                                                        \
    "prefixItems dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties"
#define BOUNDS "minimum maximum maxLength maxItems"
#define PLAIN_KEYWORDS "type enum const " BOUNDS

// A server may fairly fill in a declared default.
static const char *required_argument(const cJSON *schema, const cJSON *arguments) {
    JSON_EACH (name, json_get(schema, "required")) {
        const cJSON *property = json_get(json_get(schema, "properties"), json_text(name));
        if (json_get(arguments, json_text(name)) && !json_get(property, "default")) {
            return json_text(name);
        }
    }
    return NULL;
}

// A lenient server may wrap a text in an array, parse it as an object or take it for true.
static bool is_convertible(const cJSON *valid, const schema_counterexample *broken) {
    const cJSON *meant = json_at(valid, broken->pointer);
    return text_is(broken->keyword, "type") && !cJSON_IsNumber(meant) &&
           !cJSON_IsObject(json_at(broken->value, broken->pointer));
}

static void judge_broken(probe *p, const tool_record *record, const schema_counterexample *broken,
                         exchange *x) {
    p->doing = arena_format(p->memory, "a call of %.80s whose argument %.80s breaks its %s",
                            record->tool->key, broken->pointer, broken->keyword);
    bool served = exchange_succeeded(probe_wait(p, x));
    if (text_among(broken->keyword, KEYWORDS_OF_2020_12)) {
        // Coercing a type or dropping an extra is arguable; a missing member is not.
        probe_expect_or(p, x, "jsonschema.supports-2020-12", !served,
                        text_starts(broken->keyword, "dependent") ? GRADE_BROKEN : GRADE_DOUBTFUL,
                        "an error or isError");
    } else if (served) {
        // Clamping is one way to validate, and cannot be told from none.
        probe_grade(p, x, "tools.call.validates-input",
                    text_among(broken->keyword, BOUNDS) ? GRADE_NOTE : GRADE_DOUBTFUL,
                    "an error or isError");
    }
    probe_drop(p, x);
}

static void test_keywords(probe *p, const tool_record *record, const cJSON *valid) {
    const cJSON *schema = tool_input_schema(p, record);
    bool new_dialect = schema_dialect_of(schema, SCHEMA_2020_12) == SCHEMA_2020_12;
    // A value out of range is no value for a tool with effects.
    bool plain = record->tool->read_only && tool_is_quick(p, record);
    schema_counterexamples all = schema_just_invalid(p->memory, schema, valid, COUNTEREXAMPLES);
    const schema_counterexample *tried[COUNTEREXAMPLES];
    exchange *sent[COUNTEREXAMPLES];
    table keywords = {0};
    size_t count = 0;
    for (size_t i = 0; i < all.count && count < COUNTEREXAMPLES; i++) {
        const schema_counterexample *each = &all.items[i];
        if ((new_dialect && text_among(each->keyword, KEYWORDS_OF_2020_12)) ||
            (plain && text_among(each->keyword, PLAIN_KEYWORDS) && !is_convertible(valid, each) &&
             !table_put(&keywords, p->memory, slice_of(each->keyword), each))) {
            request call = tool_request(p, record, each->value);
            tried[count] = each;
            sent[count++] = probe_send_in_series(p, &call);
        }
    }
    for (size_t i = 0; i < count; i++) {
        judge_broken(p, record, tried[i], sent[i]);
    }
}

// Whether the text of a successful result says that the call was refused.
static bool reads_as_refusal(const exchange *x, const char *argument) {
    slice text = exchange_wording(x);
    bool names_it = slice_contains(text, arena_lower(x->memory, slice_of(argument)));
    return cJSON_IsTrue(json_get(x->result, "is_error")) || slice_starts(text, "error") ||
           slice_starts(text, "invalid") ||
           (names_it && (slice_contains(text, "required") || slice_contains(text, "missing")));
}

void test_validation(probe *p, const tool_record *record, const cJSON *full) {
    const cJSON *schema = tool_input_schema(p, record);
    const char *needed = required_argument(schema, record->arguments);
    bool validates = true;
    if (needed) {
        cJSON *lacking = json_copy(p->memory, record->arguments);
        json_set(p->memory, lacking, needed, NULL);
        request call = tool_request(p, record, lacking);
        p->doing =
            arena_format(p->memory, "%s without its required argument %.80s", p->doing, needed);
        exchange *x = probe_ask(p, &call);
        bool in_words = exchange_succeeded(x) && reads_as_refusal(x, needed);
        p->detail = in_words ? " that reads as a refusal but lacks isError" : NULL;
        // A refusal shows nothing unless the same call with the argument succeeds.
        validates =
            (record->succeeded || exchange_succeeded(x)) &&
            probe_expect_or(p, x, "tools.call.validates-input", !exchange_succeeded(x),
                            in_words ? GRADE_DOUBTFUL : GRADE_BROKEN, "an error or isError");
    } else if (record->succeeded) {
        probe_skip(p, "tools.call.validates-input", "no tool that may run has a required argument");
    }
    if (validates && record->succeeded && full) {
        test_keywords(p, record, full);
    }
}
