// Mcp-Param-*, on each mirrored parameter of the tools that may run.
#include "client/mirroring.h"
#include "suite/probes/header_trials.h"

constexpr int MOST_TOOLS = 8;
constexpr int MOST_PARAMETERS = 12;

typedef struct {
    const tool_record *record;
    mirror annotation;
} parameter;

// Finds the `wanted`th parameter, or counts them all.
static size_t find_parameter(const plan *of, size_t wanted, parameter *found) {
    size_t count = 0;
    for (size_t i = 0, tools = 0; i < of->tools.count && tools < MOST_TOOLS; i++) {
        const tool_record *record = &of->tools.items[i];
        mirrors all = survey_mirrors(of->survey, record->tool);
        tools += all.count > 0;
        for (size_t k = 0; k < all.count && k < MOST_PARAMETERS && !record->tool->mirrors_unsound;
             k++) {
            if (count++ == wanted) {
                *found = (parameter){record, all.items[k]};
            }
        }
    }
    return count;
}

static size_t count_parameters(plan *of) {
    parameter unused;
    return find_parameter(of, SIZE_MAX, &unused);
}

typedef struct {
    header_trials trials;
    const mirror *annotation;
    const cJSON *valid_params;
} bench;

// Gives the parameter another value (NULL: none), which may be refused for its own sake before the
// headers are looked at.
static void use_value(bench *b, cJSON *value) {
    arena *memory = b->trials.probe->memory;
    cJSON *params = json_copy(memory, b->valid_params);
    cJSON *arguments = json_get(params, "arguments");
    json_set_at(memory, arguments, b->annotation->argument, value);
    b->trials.params = params;
    b->trials.may_fail_anyway = true;
}

static void try_strings(bench *b) {
    static const char *const awkward[] = {"caf\xC3\xA9 \xE4\xB8\x96", " padded ", "two\nlines",
                                          "=?base64?bGl0ZXJhbA==?=", "=?base64?open"};
    arena *memory = b->trials.probe->memory;
    for (size_t i = 0; i < COUNT(awkward); i++) {
        cJSON *value = json_string(memory, awkward[i]);
        const char *header = header_value_of(memory, value);
        use_value(b, value);
        trial_send(&b->trials, "http.param.base64", MUST_ACCEPT, header,
                   text_is(header, awkward[i]) ? "holding one Base64 marker as plain text"
                                               : "in the Base64 form that its value needs");
    }
    trials_judge(&b->trials);
    use_value(b, json_string(memory, "caf\xC3\xA9"));
    trial_send(&b->trials, "http.param.invalid-characters", MUST_BE_TURNED_AWAY, "caf\xC3\xA9",
               "in raw UTF-8");
    trial_send(&b->trials, "http.param.invalid-characters", MUST_BE_TURNED_AWAY, "caf\xE9",
               "in raw Latin-1");
    trials_judge(&b->trials);
}

static void try_integers(bench *b, const char *header) {
    arena *memory = b->trials.probe->memory;
    trial_send(&b->trials, "http.param.integer-numeric", MUST_ACCEPT,
               arena_format(memory, "%s.0", header), "holding the same number with .0");
    trials_judge(&b->trials);
    // How so large a value is met is free, but a header that lacks it or differs is still wrong.
    use_value(b, json_build(memory, "9007199254740993"));
    trial_send(&b->trials, "tools.x-mcp-header.safe-integer", MUST_NOT_RUN, NULL,
               "left out, for a value past 2^53,");
    trial_send(&b->trials, "tools.x-mcp-header.safe-integer", MUST_NOT_RUN, "7",
               "holding another number, for a value past 2^53,");
    trials_judge(&b->trials);
}

static void try_absence(bench *b, const char *header, bool compares) {
    arena *memory = b->trials.probe->memory;
    use_value(b, json_build(memory, "null"));
    trial_send(&b->trials, "http.param.absent-not-expected", MUST_ACCEPT, NULL,
               "left out, as its argument is null,");
    use_value(b, NULL);
    trial_send(&b->trials, "http.param.absent-not-expected", MUST_ACCEPT, NULL,
               "left out, like its argument,");
    if (compares) {
        trial_send(&b->trials, "http.param.mismatch", MUST_MISMATCH, header,
                   "sent although its argument is absent");
    }
    trials_judge(&b->trials);
}

// The best known arguments, or else generated ones, that give the parameter a value.
static const cJSON *arguments_with(probe *p, const parameter *chosen, const cJSON *schema) {
    const cJSON *candidates[] = {chosen->record->arguments,
                                 schema_example(p->memory, schema, SCHEMA_FULL, NULL)};
    for (size_t i = 0; i < COUNT(candidates); i++) {
        if (header_value_of(p->memory, json_at(candidates[i], chosen->annotation.argument))) {
            return candidates[i];
        }
    }
    return NULL;
}

static const char *another_value(const cJSON *value) {
    return cJSON_IsBool(value)     ? (cJSON_IsTrue(value) ? "false" : "true")
           : cJSON_IsNumber(value) ? (value->valuedouble == 7 ? "8" : "7")
                                   : "mcpassay-other";
}

static void test_parameter(probe *p) {
    parameter chosen = {0};
    find_parameter(p->plan, p->item, &chosen);
    const cJSON *schema = chosen.record ? tool_input_schema(p, chosen.record) : NULL;
    const cJSON *arguments =
        schema && !chosen.record->unanswered ? arguments_with(p, &chosen, schema) : NULL;
    if (!arguments) {
        return;
    }
    const cJSON *value = json_at(arguments, chosen.annotation.argument);
    const char *header = header_value_of(p->memory, value);
    request valid = tool_request(p, chosen.record, arguments);
    const exchange *control = probe_ask(p, &valid);
    p->doing = arena_format(p->memory, "%s with the right Mcp-Param headers", p->doing);
    if (control->code == ERROR_HEADER_MISMATCH || !probe_conclusive(control)) {
        probe_expect(p, control,
                     text_starts(header, "=?") ? "http.param.base64" : "http.param.mismatch", false,
                     "the request served");
        return;
    }
    p->control = control;
    bench b = {{p,
                "tools/call",
                control->params,
                mirroring_header_name(p->memory, &chosen.annotation),
                exchange_refused(control),
                {0}},
               &chosen.annotation,
               control->params};
    // An HTTP stack may drop an empty header, so its absence shows nothing.
    if (*header) {
        trial_send(&b.trials, "http.param.missing", MUST_MISMATCH, NULL, "left out");
    }
    bool demands = trials_judge(&b.trials);
    trial_send(&b.trials, "http.param.mismatch", MUST_MISMATCH, another_value(value),
               "holding another value");
    bool compares = trials_judge(&b.trials);
    if (compares && cJSON_IsString(value) && *header) {
        trial_send_spellings(&b.trials, "http.param.base64", "http.param.mismatch",
                             json_text_bytes(p->memory, json_text(value)));
        trials_judge(&b.trials);
        try_strings(&b);
    } else if (compares && demands && cJSON_IsNumber(value)) {
        try_integers(&b, header);
    } else if (compares && cJSON_IsBool(value)) {
        trial_send(&b.trials, "http.header.values-exact-case", MUST_MISMATCH,
                   swap_case(p->memory, slice_of(header)), "in upper case");
        trials_judge(&b.trials);
    }
    try_absence(&b, header, compares);
    if (compares && demands) { // another parameter's verdict outweighs these
        probe_skip(p, "http.param.integer-numeric", "no mirrored parameter is an integer");
        probe_skip(p, "tools.x-mcp-header.safe-integer", "no mirrored parameter is an integer");
        probe_skip(p, "http.param.base64", "no mirrored parameter is a string");
        probe_skip(p, "http.param.invalid-characters", "no mirrored parameter is a string");
    }
}

const probe_kind param_header_probes[] = {
    {"Mcp-Param", "http.param.*", "", PLACE_FEATURES, test_parameter, count_parameters},
    {0},
};
